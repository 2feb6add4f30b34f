# make test-aarch64    builds the portable path for aarch64, and runs the engines' tests under qemu
.PHONY: test-aarch64

ARM := $(abspath $(BUILD))/aarch64
ARM_PACKAGES := libc6-dev,liblua5.4-dev,libsleef-dev,libxxhash-dev,libutf8proc-dev,libzip-dev,libjansson-dev,libedit-dev,libdlpack-dev,lua-lpeg,lua-busted
ARM_TESTS := $(patsubst %,$(ARM)/spec/sim/%_test,rv32/rv32 schedule/rounding_mode \
  $(addprefix engine/,matmul paths sfpu tilize))
ARM_SPECS := spec/sim/api/tanto spec/sim/schedule/multicore_spec.lua spec/lua/ops/tilize_untilize_spec.lua
QEMU := qemu-aarch64 -L $(ARM)/root
# The root's C library must come before the cross compiler's own, which may be another version.
ARM_CC := aarch64-linux-gnu-gcc --sysroot=$(ARM)/root -isystem $(ARM)/root/usr/include \
  -isystem $(ARM)/root/usr/include/aarch64-linux-gnu -B$(ARM)/root/usr/lib/aarch64-linux-gnu

$(ARM)/root/.ready:
	@tools/packages install cross
	@rm -rf $(@D) && mkdir -p $(ARM)
	mmdebstrap --quiet --variant=extract --arch=arm64 --include=$(ARM_PACKAGES) bookworm $(@D)
	@# An absolute link leads out of the root, and the linker would fall back on the static library.
	@find $(@D)/usr/lib -lname '/*' -printf '%H/../..%l\0%p\0' | xargs -0 -r -n 2 ln -sfnr
	@touch $@

# paths_test prints a digest of all its results, which must be this machine's.
test-aarch64: $(ARM)/root/.ready $(BUILD)/spec/sim/engine/paths_test
	@PKG_CONFIG_SYSROOT_DIR=$(ARM)/root \
	  PKG_CONFIG_LIBDIR=$(ARM)/root/usr/lib/aarch64-linux-gnu/pkgconfig:$(ARM)/root/usr/share/pkgconfig \
	  $(MAKE) --no-print-directory $(ARM)/tanto-lua $(ARM_TESTS) BUILD=$(ARM) \
	  WITH_METALIUM=0 CC="$(ARM_CC)"
	@for test in $(ARM_TESTS); do echo "  TEST  $${test##*/}"; $(QEMU) $$test >$$test.txt || \
	  { cat $$test.txt; exit 1; }; done
	@$(BUILD)/spec/sim/engine/paths_test | diff - $(ARM)/spec/sim/engine/paths_test.txt
	@$(QEMU) $(ARM)/tanto-lua spec/run.lua $(ARM_SPECS)
