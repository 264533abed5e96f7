package io.kernelfit.agent.driver;

import static io.kernelfit.agent.driver.CudaStatus.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;

/** CUDA through JCuda, whose native library exists for x86-64 only. */
final class JCudaBinding implements Cuda {
  /** JCuda's objects hide their handles, so callers get a position in this list. */
  private final List<Object> handles = new ArrayList<>();

  private static final class Allocation extends CUdeviceptr {
    long address() {
      return getNativePointer();
    }
  }

  /** Empty where libcuda or libstdc++ is missing. */
  static Optional<Cuda> open() {
    try {
      JCudaDriver.setExceptionsEnabled(false);
      return Optional.of(new JCudaBinding());
    } catch (LinkageError e) {
      return Optional.empty();
    }
  }

  @Override
  public String binding() {
    return "JCuda";
  }

  @Override
  public int driverVersion() {
    int[] version = new int[1];
    check("cuDriverGetVersion", JCudaDriver.cuDriverGetVersion(version));
    return version[0];
  }

  @Override
  public void init() {
    check("cuInit", JCudaDriver.cuInit(0));
  }

  @Override
  public int deviceCount() {
    int[] count = new int[1];
    check("cuDeviceGetCount", JCudaDriver.cuDeviceGetCount(count));
    return count[0];
  }

  @Override
  public String name(int device) {
    byte[] name = new byte[256];
    check("cuDeviceGetName", JCudaDriver.cuDeviceGetName(name, name.length, device(device)));
    return new String(name, UTF_8).split("\0", 2)[0];
  }

  @Override
  public byte[] uuid(int device) {
    CUuuid uuid = new CUuuid();
    check("cuDeviceGetUuid", JCudaDriver.cuDeviceGetUuid(uuid, device(device)));
    return uuid.bytes;
  }

  @Override
  public long totalMemory(int device) {
    long[] bytes = new long[1];
    check("cuDeviceTotalMem", JCudaDriver.cuDeviceTotalMem(bytes, device(device)));
    return bytes[0];
  }

  @Override
  public int attribute(Attribute attribute, int device) {
    int[] value = new int[1];
    check(
        "cuDeviceGetAttribute",
        JCudaDriver.cuDeviceGetAttribute(value, attribute.id, device(device)));
    return value[0];
  }

  @Override
  public void createContext() {
    check("cuCtxCreate", JCudaDriver.cuCtxCreate(new CUcontext(), 0, device(0)));
  }

  @Override
  public long freeMemory() {
    long[] free = new long[1];
    check("cuMemGetInfo", JCudaDriver.cuMemGetInfo(free, new long[1]));
    return free[0];
  }

  @Override
  public long allocate(long bytes) {
    Allocation allocation = new Allocation();
    check("cuMemAlloc", JCudaDriver.cuMemAlloc(allocation, bytes));
    return allocation.address();
  }

  @Override
  public void upload(long to, byte[] from) {
    check("cuMemcpyHtoD", JCudaDriver.cuMemcpyHtoD(at(to), Pointer.to(from), from.length));
  }

  @Override
  public byte[] download(long from, int bytes) {
    byte[] to = new byte[bytes];
    check("cuMemcpyDtoH", JCudaDriver.cuMemcpyDtoH(Pointer.to(to), at(from), bytes));
    return to;
  }

  @Override
  public void copy(long to, long from, long bytes) {
    check("cuMemcpyDtoD", JCudaDriver.cuMemcpyDtoD(at(to), at(from), bytes));
  }

  @Override
  public long load(byte[] image) {
    CUmodule module = new CUmodule();
    check("cuModuleLoadData", JCudaDriver.cuModuleLoadData(module, image));
    return keep(module);
  }

  @Override
  public long function(long module, String name) {
    CUfunction function = new CUfunction();
    check(
        "cuModuleGetFunction",
        JCudaDriver.cuModuleGetFunction(function, kept(module, CUmodule.class), name));
    return keep(function);
  }

  @Override
  public void launch(long function, int blocks, int threads, long... arguments) {
    Pointer[] pointers = new Pointer[arguments.length];
    for (int i = 0; i < arguments.length; i++) {
      pointers[i] = Pointer.to(new long[] {arguments[i]});
    }
    CUfunction kernel = kept(function, CUfunction.class);
    check(
        "cuLaunchKernel",
        JCudaDriver.cuLaunchKernel(
            kernel, blocks, 1, 1, threads, 1, 1, 0, null, Pointer.to(pointers), null));
  }

  @Override
  public void synchronize() {
    check("cuCtxSynchronize", JCudaDriver.cuCtxSynchronize());
  }

  @Override
  public long createEvent() {
    CUevent event = new CUevent();
    check("cuEventCreate", JCudaDriver.cuEventCreate(event, 0));
    return keep(event);
  }

  @Override
  public void record(long event) {
    check("cuEventRecord", JCudaDriver.cuEventRecord(kept(event, CUevent.class), null));
  }

  @Override
  public float elapsedMillis(long start, long end) {
    float[] millis = new float[1];
    check(
        "cuEventElapsedTime",
        JCudaDriver.cuEventElapsedTime(
            millis, kept(start, CUevent.class), kept(end, CUevent.class)));
    return millis[0];
  }

  private static CUdevice device(int ordinal) {
    CUdevice device = new CUdevice();
    check("cuDeviceGet", JCudaDriver.cuDeviceGet(device, ordinal));
    return device;
  }

  private static CUdeviceptr at(long address) {
    return new CUdeviceptr().withByteOffset(address);
  }

  private long keep(Object handle) {
    handles.add(handle);
    return handles.size() - 1L;
  }

  private <T> T kept(long handle, Class<T> type) {
    return type.cast(handles.get((int) handle));
  }
}
