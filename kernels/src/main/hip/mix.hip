// The kernel that an AMD GPU runs. It uses clang's builtins alone, so building it takes no ROCm.

constexpr unsigned BLOCK = 256;

// Sends each word through integer arithmetic, shared memory and a float FMA whose result is exact.
// The agent computes the same function on the host and compares.
extern "C" __attribute__((global)) void mix(const unsigned *in, unsigned *out, unsigned long seed) {
  __attribute__((shared)) unsigned tile[BLOCK];
  unsigned thread = __builtin_amdgcn_workitem_id_x();
  unsigned index = __builtin_amdgcn_workgroup_id_x() * BLOCK + thread;
  tile[thread] = (in[index] + seed) * 0x9e3779b97f4a7c15ul >> 32;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  unsigned v = tile[BLOCK - 1 - thread];
  out[index] = v ^ __builtin_bit_cast(unsigned, __builtin_fmaf(v & 0x7ff, v >> 21, 0.5f));
}
