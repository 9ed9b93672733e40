// Computes on several goroutines under Go's own preemption signals, and exits as Go does.
package main

// #include <unistd.h>
import "C"

import (
	"os"
	"syscall"
	"time"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

//go:noinline
func crunch(done chan int) {
	sum := 0
	for cpuTime() < 600*time.Millisecond {
		for i := 0; i < 1000000; i++ {
			sum += i * i
		}
	}
	done <- sum
}

func main() {
	C.getpid()
	done := make(chan int)
	for i := 0; i < 4; i++ {
		go crunch(done)
	}
	for i := 0; i < 4; i++ {
		<-done
	}
	os.Exit(len(os.Args) - 1)
}
