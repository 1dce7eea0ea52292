// Loads and runs programs with cilium/ebpf. loaders.py describes the input and the output.
package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/btf"
)

const statistics = 4

var input, output = bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func receive() []byte {
	var size uint32
	if binary.Read(input, binary.LittleEndian, &size) != nil {
		output.Flush()
		os.Exit(0)
	}
	data := make([]byte, size)
	must(io.ReadFull(input, data))
	return data
}

func setVariable(spec *ebpf.CollectionSpec, name string, value []byte) {
	for _, each := range spec.Maps {
		if section, ok := each.Value.(*btf.Datasec); ok && len(each.Contents) == 1 {
			for _, place := range section.Vars {
				if place.Type.TypeName() == name {
					copy(each.Contents[0].Value.([]byte)[place.Offset:], value)
				}
			}
		}
	}
}

func run(whole *ebpf.CollectionSpec, name string, target *btf.Spec, packet []byte) (string, string) {
	spec := *whole
	spec.Programs = map[string]*ebpf.ProgramSpec{name: whole.Programs[name]}
	spec.Maps = map[string]*ebpf.MapSpec{}
	for _, each := range whole.Programs[name].Instructions {
		if each.IsLoadFromMap() {
			spec.Maps[each.Reference()] = whole.Maps[each.Reference()]
		}
	}
	options := ebpf.ProgramOptions{KernelTypes: target, LogLevel: statistics}
	loaded, err := ebpf.NewCollectionWithOptions(&spec, ebpf.CollectionOptions{Programs: options})
	if refusal := new(*ebpf.VerifierError); errors.As(err, refusal) {
		return "refused", fmt.Sprintf("%+v", *refusal)
	} else if err != nil {
		return "refused", err.Error()
	}
	defer loaded.Close()
	program := loaded.Programs[name]
	return fmt.Sprint(must(program.Run(&ebpf.RunOptions{Data: packet}))), program.VerifierLog
}

func doJob() {
	spec, err := ebpf.LoadCollectionSpecFromReader(bytes.NewReader(receive()))
	target := must(btf.LoadSpecFromReader(bytes.NewReader(receive())))
	for name := receive(); len(name) > 0; name = receive() {
		if value := receive(); err == nil {
			setVariable(spec, string(name), value)
		}
	}
	for name := receive(); len(name) > 0; name = receive() {
		packet, outcome, log := receive(), "", fmt.Sprint(err)
		if err == nil {
			outcome, log = run(spec, string(name), target, packet)
		}
		fmt.Fprintf(output, "%s\x00%s\x00", outcome, log)
	}
}

func main() {
	debug.SetGCPercent(2000) // collecting is most of the time under emulation
	for {
		doJob()
	}
}
