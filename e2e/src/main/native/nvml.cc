// A stand-in for libnvidia-ml.so.1. A device's handle is a pointer to its Gpu.
#include <unistd.h>

#include <cstdio>

#include "machine.h"

enum Status {
  SUCCESS = 0, INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, NO_PERMISSION = 4, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7,
  DRIVER_NOT_LOADED = 9, TIMEOUT = 10, GPU_IS_LOST = 15, VERSION_MISMATCH = 18, WRONG_STRUCT = 25, UNKNOWN = 999
};

using u64 = unsigned long long;
struct Memory { u64 total, free, used; };
struct MemoryV2 { unsigned version; u64 total, reserved, free, used; };
struct Event { Gpu *device; u64 type, data; unsigned gpu_instance, compute_instance; };

static const u64 RESERVED = 450 << 20, XID_EVENT = 8;
static FILE *xids;

static Status give(const std::string &text, char *to, unsigned length) {
  return snprintf(to, length, "%s", text.c_str()) < (int)length ? SUCCESS : INSUFFICIENT_SIZE;
}

// For the queries that a GPU need not support.
template <class T>
static Status optional(Gpu *gpu, T *to, long value) {
  if (gpu->text("nvml") == "terse") return NOT_SUPPORTED;
  *to = value;
  return SUCCESS;
}

extern "C" {

Status nvmlInit_v2() {
  const Line &driver = machine().driver;
  if (driver.has_fault("mismatch")) return VERSION_MISMATCH;
  if (driver.has_fault("unknown-error")) return UNKNOWN;
  return driver.has_fault("not-loaded") || driver.has_fault("stub") ? DRIVER_NOT_LOADED : SUCCESS;
}

Status nvmlSystemGetDriverVersion(char *to, unsigned length) {
  return give(machine().driver.text("version", "580.65.06"), to, length);
}

Status nvmlDeviceGetCount_v2(unsigned *count) {
  *count = machine().gpus.size();
  return SUCCESS;
}

Status nvmlDeviceGetHandleByIndex_v2(unsigned index, Gpu **gpu) {
  if (index >= machine().gpus.size()) return INVALID_ARGUMENT;
  *gpu = &machine().gpus[index];
  return (*gpu)->has_fault("lost") ? GPU_IS_LOST : SUCCESS;
}

Status nvmlDeviceGetHandleByUUID(const char *uuid, Gpu **gpu) {
  for (auto *list : {&machine().gpus, &machine().slices}) {
    for (Gpu &candidate : *list) {
      if (candidate.uuid() == uuid) return *gpu = &candidate, SUCCESS;
    }
  }
  return NOT_FOUND;
}

Status nvmlDeviceGetMigDeviceHandleByIndex(Gpu *gpu, unsigned index, Gpu **slice) {
  for (Gpu &candidate : machine().slices) {
    if (candidate.index == gpu->index && candidate.slice == (int)index) return *slice = &candidate, SUCCESS;
  }
  return NOT_FOUND;
}

Status nvmlDeviceGetUUID(Gpu *gpu, char *to, unsigned length) { return give(gpu->uuid(), to, length); }
Status nvmlDeviceGetName(Gpu *gpu, char *to, unsigned length) { return give(gpu->name(), to, length); }
Status nvmlDeviceGetBrand(Gpu *gpu, int *brand) { return optional(gpu, brand, gpu->number("brand", 14)); }
Status nvmlDeviceGetMinorNumber(Gpu *gpu, unsigned *minor) { return optional(gpu, minor, gpu->index); }
Status nvmlDeviceGetMaxMigDeviceCount(Gpu *gpu, unsigned *count) { return optional(gpu, count, 7); }

Status nvmlDeviceGetMigMode(Gpu *gpu, unsigned *current, unsigned *pending) {
  return optional(gpu, current, *pending = gpu->values.count("slices"));
}

Status nvmlDeviceGetTotalEccErrors(Gpu *gpu, int type, int, u64 *count) {
  return optional(gpu, count, type == 1 ? gpu->number("ecc") : 0);
}

Status nvmlDeviceGetCudaComputeCapability(Gpu *gpu, int *major, int *minor) {
  *major = gpu->number("sm") / 10;
  *minor = gpu->number("sm") % 10;
  return gpu->slice < 0 ? SUCCESS : INVALID_ARGUMENT;
}

Status nvmlDeviceGetMemoryInfo(Gpu *gpu, Memory *memory) {
  if (gpu->text("nvml") == "no-memory") return NOT_SUPPORTED;
  if (gpu->text("nvml") == "hidden-slices") return NO_PERMISSION;
  u64 used = RESERVED + (gpu->number("used", 4) << 20);
  *memory = {gpu->bytes(), gpu->bytes() - used, used};
  return SUCCESS;
}

Status nvmlDeviceGetMemoryInfo_v2(Gpu *gpu, MemoryV2 *memory) {
  if (memory->version != (sizeof(MemoryV2) | 2 << 24)) return WRONG_STRUCT;
  Memory first = {};
  Status status = nvmlDeviceGetMemoryInfo(gpu, &first);
  *memory = {memory->version, first.total, RESERVED, first.free, first.used - RESERVED};
  return status;
}

Status nvmlDeviceGetComputeRunningProcesses_v3(Gpu *gpu, unsigned *count, void *) {
  Status status = optional(gpu, count, gpu->in_use());
  return status == SUCCESS && *count ? INSUFFICIENT_SIZE : status;
}

Status nvmlEventSetCreate(void **set) {
  *set = &xids;
  xids = fopen(file_beside_library("xids").c_str(), "r");
  if (xids) fseek(xids, 0, SEEK_END);
  return SUCCESS;
}

Status nvmlDeviceRegisterEvents(Gpu *gpu, u64, void *) { return gpu->text("nvml") == "terse" ? NOT_SUPPORTED : SUCCESS; }

Status nvmlEventSetWait_v2(void *, Event *event, unsigned millis) {
  for (unsigned waited = 0; waited < millis; waited += 50, usleep(50000)) {
    unsigned index, xid;
    if (xids) clearerr(xids);
    if (xids && fscanf(xids, "%u %u", &index, &xid) == 2 && index < machine().gpus.size()) {
      *event = {&machine().gpus[index], XID_EVENT, xid, ~0u, ~0u};
      return SUCCESS;
    }
  }
  return TIMEOUT;
}
}
