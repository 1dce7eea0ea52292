// Loads each program of an object with cilium/ebpf and runs it. The job is JSON in the file that
// the argument names; the outcomes, by program, are JSON on standard output.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/btf"
)

type job struct {
	Object, Btf, Packet []byte
	Globals             map[string][]byte
	Programs            []string
}

type outcome struct {
	Value *uint32 `json:"value"`
	Log   string  `json:"log"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func setGlobals(spec *ebpf.CollectionSpec, values map[string][]byte) {
	for _, each := range spec.Maps {
		if section, ok := each.Value.(*btf.Datasec); ok && len(each.Contents) == 1 {
			for _, place := range section.Vars {
				copy(each.Contents[0].Value.([]byte)[place.Offset:], values[place.Type.TypeName()])
			}
		}
	}
}

func run(whole *ebpf.CollectionSpec, name string, target *btf.Spec, packet []byte) (result outcome) {
	spec := whole.Copy()
	spec.Programs = map[string]*ebpf.ProgramSpec{name: spec.Programs[name]}
	options := ebpf.CollectionOptions{Programs: ebpf.ProgramOptions{KernelTypes: target}}
	loaded, err := ebpf.NewCollectionWithOptions(spec, options)
	if err != nil {
		return outcome{Log: fmt.Sprintf("%+v", err)}
	}
	defer loaded.Close()
	value := must(loaded.Programs[name].Run(&ebpf.RunOptions{Data: packet}))
	return outcome{Value: &value}
}

func main() {
	var given job
	must(0, json.Unmarshal(must(os.ReadFile(os.Args[1])), &given))
	var target *btf.Spec // the running kernel's, unless one is given
	if len(given.Btf) > 0 {
		target = must(btf.LoadSpecFromReader(bytes.NewReader(given.Btf)))
	}
	outcomes := map[string]outcome{}
	spec, err := ebpf.LoadCollectionSpecFromReader(bytes.NewReader(given.Object))
	if err == nil {
		setGlobals(spec, given.Globals)
	}
	for _, name := range given.Programs {
		if err != nil {
			outcomes[name] = outcome{Log: err.Error()}
		} else {
			outcomes[name] = run(spec, name, target, given.Packet)
		}
	}
	must(0, json.NewEncoder(os.Stdout).Encode(outcomes))
}
