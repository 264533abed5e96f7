// A stand-in for libcuda.so.1. It refuses code as a driver would, and runs the kernels on the CPU.
#include <cuda.h>
#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "kernels.h"
#include "machine.h"

struct CUmod_st { std::string image; };
struct CUfunc_st { std::string name; };
struct CUevent_st { double millis; };

static std::vector<Gpu> visible;
static bool has_context;
static CUresult sticky;
static double clock_millis;

// Every call that needs a context starts with this.
#define REQUIRE_CONTEXT \
  if (!has_context || sticky) return has_context ? sticky : CUDA_ERROR_INVALID_CONTEXT

static void move(void *to, const void *from, size_t bytes) {
  memcpy(to, from, bytes);
  clock_millis += 2 * bytes / 1e6 / visible[0].number("bandwidth", 1000);
}

CUresult cuDriverGetVersion(int *version) {
  *version = machine().driver.number("cuda", 13000);
  return machine().driver.has_fault("stub") ? CUDA_ERROR_STUB_LIBRARY : CUDA_SUCCESS;
}

// CUDA's order is not NVML's. Here it is the reverse, so that mixing them up shows.
CUresult cuInit(unsigned) {
  if (machine().driver.has_fault("stub")) return CUDA_ERROR_STUB_LIBRARY;
  if (machine().driver.has_fault("mismatch")) return CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
  if (machine().driver.has_fault("not-loaded")) return CUDA_ERROR_NO_DEVICE;
  std::vector<Gpu> all(machine().gpus.rbegin(), machine().gpus.rend());
  all.insert(all.end(), machine().slices.begin(), machine().slices.end());
  const char *wanted = getenv("CUDA_VISIBLE_DEVICES");
  visible.clear();
  for (size_t i = 0; i < all.size(); i++) {
    bool usable = all[i].slice >= 0 || !all[i].number("slices");
    if (usable && (!wanted || wanted == all[i].uuid() || wanted == std::to_string(i))) visible.push_back(all[i]);
  }
  return visible.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  *count = visible.size();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return ordinal < (int)visible.size() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  snprintf(name, length, "%s", visible[device].name().c_str());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  *uuid = {};
  uuid->bytes[15] = visible[device].number("serial", visible[device].index);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  *bytes = visible[device].bytes();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  const Gpu &gpu = visible[device];
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = gpu.number("sm") / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = gpu.number("sm") % 10; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 2; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
      *value = gpu.number("exclusive") ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS : CU_COMPUTEMODE_DEFAULT;
      break;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

CUresult cuCtxCreate(CUcontext *context, unsigned, CUdevice device) {
  std::swap(visible[0], visible[device]);
  const Gpu &gpu = visible[0];
  if (gpu.has_fault("unavailable") || (gpu.number("exclusive") && gpu.in_use())) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  if (gpu.has_fault("full")) return CUDA_ERROR_OUT_OF_MEMORY;
  int journal = open(file_beside_library("journal").c_str(), O_WRONLY | O_APPEND);
  const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
  dprintf(journal, "%s%s\n", gpu.uuid().c_str(), blocking && *blocking == '1' ? " blocking" : "");
  close(journal);
  has_context = true;
  *context = (CUcontext)&visible;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() { return sticky; }

// So little is free that the memory test is quick.
CUresult cuMemGetInfo(size_t *free, size_t *total) {
  REQUIRE_CONTEXT;
  *free = 8 << 20;
  *total = visible[0].bytes();
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  REQUIRE_CONTEXT;
  *address = (CUdeviceptr)calloc(bytes, 1);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  REQUIRE_CONTEXT;
  move((void *)to, from, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  REQUIRE_CONTEXT;
  move(to, (void *)from, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  REQUIRE_CONTEXT;
  move((void *)to, (void *)from, bytes);
  if (visible[0].has_fault("bad-copy")) ((char *)to)[bytes - 1] ^= 1;
  return CUDA_SUCCESS;
}

static CUresult check_cubin(const Elf64_Ehdr *elf) {
  int built = (elf->e_ident[EI_ABIVERSION] >= 8 ? elf->e_flags >> 8 : elf->e_flags) & 0xff;
  int sm = visible[0].number("sm");
  return built / 10 == sm / 10 && built <= sm ? CUDA_SUCCESS : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static CUresult check_ptx(const char *ptx) {
  if (machine().driver.has_fault("no-jit")) return CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
  if (getenv("CUDA_DISABLE_PTX_JIT")) return CUDA_ERROR_JIT_COMPILATION_DISABLED;
  const char *version = strstr(ptx, ".version "), *target = strstr(ptx, ".target sm_");
  if (!version || !target) return CUDA_ERROR_INVALID_PTX;
  int cuda = machine().driver.number("cuda", 13000), major = cuda / 1000, minor = cuda % 1000 / 10;
  long newest = machine().driver.number("ptx", (major - 4) * 10 + minor - (major == 12 && minor >= 6));
  if ((version[9] - '0') * 10 + version[11] - '0' > newest || version[10] != '.') return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  return atoi(target + 11) <= visible[0].number("sm") ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  REQUIRE_CONTEXT;
  const char *bytes = (const char *)image;
  if (strncmp(bytes, ELFMAG, SELFMAG)) {
    *module = new CUmod_st{bytes};
    return check_ptx(bytes);
  }
  auto *elf = (const Elf64_Ehdr *)image;
  *module = new CUmod_st{std::string(bytes, elf->e_shoff)};
  return check_cubin(elf);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  REQUIRE_CONTEXT;
  *function = new CUfunc_st{name};
  return module->image.find(name) == std::string::npos ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS;
}

static std::string fault_of(const std::string &kernel) {
  const Gpu &gpu = visible[0];
  if (gpu.text("kernel", "mix") != kernel) return "";
  bool spent = gpu.number("once") && open(file_beside_library("struck").c_str(), O_CREAT | O_EXCL, 0644) < 0;
  return spent ? "" : gpu.text("fault");
}

// As on a GPU, an illegal address shows only at the next call, and then in every call.
CUresult cuLaunchKernel(CUfunction kernel, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                        unsigned, CUstream, void **parameters, void **) {
  REQUIRE_CONTEXT;
  std::string fault = fault_of(kernel->name);
  if (threads > 1024) return CUDA_ERROR_INVALID_VALUE;
  if (fault == "refused-launch") return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  if (fault == "crash") abort();
  while (fault == "hang") pause();
  if (fault == "illegal-address" || !run_kernel(kernel->name, blocks, threads, parameters, fault == "wrong-result")) {
    sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
  }
  clock_millis += 32.0 * blocks * threads / 1e6 / visible[0].number("bandwidth", 1000);
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned) {
  REQUIRE_CONTEXT;
  *event = new CUevent_st{};
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream) {
  REQUIRE_CONTEXT;
  event->millis = clock_millis;
  return CUDA_SUCCESS;
}

// Recent headers rename it; JCuda and the agent call it by its first name.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *millis, CUevent start, CUevent end) {
  REQUIRE_CONTEXT;
  *millis = end->millis - start->millis;
  return CUDA_SUCCESS;
}
