/* Stands in for the list of functions that glibc lacks, none of which BPF could call. */
