# make setup-metal   installs what Metal kernels need: clang, lld and the standard headers
.PHONY: setup-metal

setup-metal:
	@tools/packages install metal
