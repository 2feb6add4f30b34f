# The vector paths are chosen at run time, and only their files may use these instructions. A
# target attribute would not do: clang then passes SLEEF its vectors on the stack.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null || echo $$(uname -m)-)),)
path_targets = $(foreach source,$(wildcard sim/engine/*/$(1).c),$(call objects,$(source)) tidy/$(source))
$(call path_targets,avx2): private LANGUAGE += -mavx2 -mfma
$(call path_targets,avx512): private LANGUAGE += -mavx512f -mavx512bw -mavx512dq
# Processors that lack prefetchw take it for a no-op.
$(call objects,sim/chip/noc.c): private LANGUAGE += -mprfchw
endif
