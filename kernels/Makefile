# Compiles each module to MODULE.compute_XY.ptx, and that to one MODULE.sm_XY.cubin per target.
# There are no fatbins: the agent picks the file, so it knows whether machine code or PTX ran, and
# no driver meets a compression format or an architecture that it does not know.

NVCC ?= nvcc
LLVM ?= /usr/lib/llvm-19/bin
PTXAS := $(dir $(realpath $(shell command -v $(NVCC))))ptxas
SOURCE := src/main/cuda
DIR := target/cuda/io/kernelfit/kernels

FROM_89 := 89 90 100 101 103 120 121
FROM_80 := 80 86 87 $(FROM_89)
SPECIFIC := 90a $(foreach sm,100 101 103 120 121,$(sm)a $(sm)f)

.DELETE_ON_ERROR:
.DEFAULT_GOAL := $(DIR)/index

# $(call module,NAME,SOURCE,PTX TARGET,PTX VERSION,CUBIN TARGETS)
# nvcc stamps PTX with its own version, which older drivers refuse. It gets the lowest version that
# we need instead; ptxas then fails if the code uses anything newer.
define module
FILES += $(DIR)/$1.compute_$3.ptx $(5:%=$(DIR)/$1.sm_%.cubin)
$(DIR)/$1.compute_$3.ptx: $(SOURCE)/$2 $(SOURCE)/product.cuh Makefile
	mkdir -p $(DIR)
	$(NVCC) --ptx -arch=compute_$3 -DFORMAT_$1 -Werror all-warnings -Wno-deprecated-gpu-targets -o $$@ $$<
	sed -i 's/^\.version .*/.version $4/' $$@
$(5:%=$(DIR)/$1.sm_%.cubin): $(DIR)/$1.sm_%.cubin: $(DIR)/$1.compute_$3.ptx
	$(PTXAS) -arch=sm_$$* -o $$@ $$<
endef

$(eval $(call module,base,base.cu,50,8.0,50 52 53 60 61 62 70 72))
$(eval $(call module,base,base.cu,75,8.0,75 $(FROM_80) $(SPECIFIC)))
$(eval $(call module,fp16,wmma.cu,70,8.0,70 72 75 $(FROM_80)))
$(eval $(call module,bf16,wmma.cu,80,8.0,$(FROM_80)))
$(eval $(call module,tf32,wmma.cu,80,8.0,$(FROM_80)))
# fp8 mma came with PTX 8.4. Every GPU that has no cubin here needs a newer driver than that anyway.
$(eval $(call module,fp8,fp8.cu,89,8.4,$(FROM_89)))
$(eval $(call module,fp8,fp8.cu,90a,8.0,90a))

# One code object for each of AMD's processors that this clang knows, for any XNACK and ECC mode.
# Version 4 is the one that ROCm 5, 6 and 7 all load.
GFX := 900 902 904 906 908 909 90a 90c 942 1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 1036 \
  1100 1101 1102 1103 1150 1151 1152 1200 1201
FILES += $(GFX:%=$(DIR)/hip.gfx%.hsaco)
$(DIR)/hip.gfx%.hsaco: src/main/hip/mix.hip Makefile
	mkdir -p $(DIR)
	$(LLVM)/clang -x hip -nogpuinc -nogpulib -O2 -Wall -Werror -mcode-object-version=4 \
	  --offload-device-only --no-gpu-bundle-output --offload-arch=gfx$* -o $@ $<

$(DIR)/index: $(FILES)
	printf '%s\n' $(notdir $^) >$@
