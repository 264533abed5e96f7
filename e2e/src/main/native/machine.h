// The simulated machine, read from gpus.conf in the folder that the library was loaded from.
//
//   driver version=580.65.06 cuda=13000
//   gpu name=NVIDIA_L4 sm=89 memory=23034
//
// A line is a word and KEY=VALUE pairs. In a name, _ stands for a space. The optional keys are:
//
//   driver  fault=stub|mismatch|not-loaded|no-jit|unknown-error
//           ptx=87            the newest PTX version, if not the one that `cuda` implies
//   gpu     brand=5           an nvmlBrandType_t
//           serial=9          tells it from the GPU that was in this place before
//           processes=1       contexts that other processes hold
//           used=900          MiB that they hold
//           exclusive=1       the compute mode is exclusive-process
//           ecc=1             uncorrectable errors so far
//           bandwidth=3000    GB/s
//           slices=3          MIG mode, with this many slices of an eighth of the memory
//           busy-slice=0      the one of them that is in use
//           nvml=terse|hidden-slices|no-memory   what NVML does not answer
//           fault=lost|unavailable|full|bad-copy
//           fault=wrong-result|illegal-address|refused-launch|hang|crash  kernel=mix
//           once=1            that kernel's fault strikes only in the first process
//
// Two more files there are optional. Each line that is added to `xids`, as "GPU XID", is reported
// as an event. If `journal` exists, a line is added to it for each context that is made.
#pragma once

#include <map>
#include <string>
#include <vector>

struct Line {
  std::map<std::string, std::string> values;

  std::string text(const std::string &key, const std::string &otherwise = "") const;
  long number(const std::string &key, long otherwise = 0) const;
  bool has_fault(const std::string &fault) const { return text("fault") == fault; }
};

// A GPU, or one of its MIG slices.
struct Gpu : Line {
  int index = 0;
  int slice = -1;

  std::string uuid() const;
  std::string name() const;
  unsigned long long bytes() const;
  bool in_use() const;
};

struct Machine {
  Line driver;
  std::vector<Gpu> gpus;
  std::vector<Gpu> slices;
};

Machine &machine();
std::string file_beside_library(const std::string &name);
