# make setup run    installs what is missing, builds, and runs the example
# make setup test   the same, with the tests; SPEC=spec/x_spec.lua runs one file
# make check        the tests, and the quick linters on what has changed
# make setup bench  prints speeds, as ratios to baselines taken in the same run
# BUILD=dir, CC, CFLAGS, SANITIZE=address,undefined and WERROR=1 vary the build.
BUILD ?= build
# Most shells other than bash leave the ~ of NAME=~/folder as it is.
expand_home = $(patsubst ~,$(HOME),$(patsubst ~/%,$(HOME)/%,$(1)))
override BUILD := $(call expand_home,$(BUILD))
CFLAGS ?= -O2 -g
LUA ?= lua5.4
# Every build folder's tests share the Metal kernels that any of them has compiled.
TEST_CACHE ?= build/cache
SOVERSION := 1

# pkg-config is asked only in recipes, since `make setup` may have yet to install it.
PACKAGES := lua5.4 sleef libxxhash libutf8proc jansson
INCLUDES = -iquote . -iquote sim -iquote src -iquote bindings -iquote $(BUILD) \
  $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) libzip))
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm -pthread
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla -Wno-missing-field-initializers \
  $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# Without -ffp-contract=off, the vector and portable paths would round differently.
LANGUAGE = -std=c11 -D_GNU_SOURCE -ffp-contract=off $(INCLUDES)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZERS) -fPIC -fvisibility=hidden -pthread \
  $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS)

files = $(sort $(shell find $(1) -type f -name '$(2)'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
PROGRAM_SOURCES := $(call files,bindings/cli,*.c)
STUB_SOURCES := bindings/lua/stub.c
LIBRARY_SOURCES := $(filter-out $(PROGRAM_SOURCES) $(STUB_SOURCES),$(call files,sim src bindings,*.c))
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES)) $(BUILD)/obj/embedded.o
# `help` prints the sections of the page of concepts.
EMBEDDED := $(call files,lua,*.lua) $(call files,kernels,*) docs/concepts.md
C_TESTS = $(patsubst %.c,$(BUILD)/%,$(if $(wildcard spec),$(call files,spec,*_test.c)))
BENCHMARK_SOURCES := $(wildcard bench/*.c)

.PHONY: all setup ready run test bench clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/tanto-lua $(BUILD)/libtanto.so $(BUILD)/libtanto.a $(BUILD)/tanto.so

NEEDS := build
setup:
	@tools/packages install $(NEEDS) $(filter bench rock,$(MAKECMDGOALS)) \
	  $(if $(filter-out setup run repl install rock,$(MAKECMDGOALS)),tests metal)

# In `make -j setup run`, nothing may be built before setup is done.
ready: $(filter setup,$(MAKECMDGOALS))
	@tools/packages check $(NEEDS)

$(BUILD)/obj/%.o: %.c | ready
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

# $(call generate,COMMAND) runs every time, since an input may have been deleted. It replaces the
# target only if the output differs, so that nothing is rebuilt without need. The tests run several
# makes at once, so each writes a draft of its own.
DRAFT = $@.$$$$
generate = mkdir -p $(@D) && trap "rm -f $(DRAFT)" EXIT && $(1) >$(DRAFT) && \
  { cmp -s $(DRAFT) $@ || mv $(DRAFT) $@; }

$(BUILD)/embedded.c: FORCE | ready
	@$(call generate,$(LUA) tools/embed.lua $(EMBEDDED))

$(BUILD)/groups.def: FORCE
	@$(call generate,sed -n 's/^SIM_\(GROUP([a-z0-9_]*\).*/\1)/p' $(call files,sim,*.c))

$(call objects,sim/api/catalogue.c) tidy/sim/api/catalogue.c: $(BUILD)/groups.def

$(BUILD)/obj/embedded.o: $(BUILD)/embedded.c
	@mkdir -p $(@D)
	@$(COMPILE) -c $< -o $@

# nodelete: closing a Lua state unloads its modules, but our threads may outlive it.
$(BUILD)/libtanto.so: $(LIBRARY_OBJECTS)
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,-soname,libtanto.so.$(SOVERSION) -Wl,-z,nodelete $^ $(LIBS) -o $@.$(SOVERSION)
	@ln -sf libtanto.so.$(SOVERSION) $@

# One object whose internal names are local, so that they cannot clash with a host's.
$(BUILD)/libtanto.a: $(LIBRARY_OBJECTS)
	@echo "  LINK  $@"
	@$(LD) -r $^ -o $(BUILD)/obj/libtanto.o
	@objcopy --localize-hidden $(BUILD)/obj/libtanto.o
	@$(AR) rcs $@ $(BUILD)/obj/libtanto.o

# $(call link_module,FOLDER): the module will find the library there.
link_module = $(LINK) -shared -Wl,-z,nodelete -Wl,-rpath,'$(1)' \
  $(call objects,$(STUB_SOURCES)) -L$(BUILD) -ltanto

$(BUILD)/tanto.so: $(call objects,$(STUB_SOURCES)) $(BUILD)/libtanto.so
	@echo "  LINK  $@"
	@$(call link_module,$$ORIGIN) -o $@

$(BUILD)/tanto-lua: $(call objects,$(PROGRAM_SOURCES)) $(LIBRARY_OBJECTS)
	@echo "  LINK  $@"
	@$(LINK) $^ $(LIBS) -o $@

$(BUILD)/spec/%_test: $(BUILD)/obj/spec/%_test.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBS) -o $@

$(BUILD)/baselines.so: $(BENCHMARK_SOURCES) | ready
	@tools/packages check bench
	@$(COMPILE) -shared $^ $(shell pkg-config --libs sleef openblas) -o $@

$(BUILD)/bench/hosts/%: $(BUILD)/obj/bench/hosts/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBS) -o $@

run: $(BUILD)/tanto-lua
	$(BUILD)/tanto-lua examples/tilize_untilize.lua

RUN_SPECS = MAKEFLAGS= TANTO_BUILD=$(abspath $(BUILD)) TANTO_SANITIZE=$(SANITIZE) \
  TANTO_CACHE_DIR=$(abspath $(TEST_CACHE)) tools/run-specs $(BUILD)

test: all $(C_TESTS)
	@tools/packages check tests metal
	@$(RUN_SPECS) $(or $(SPEC),spec)

bench: $(BUILD)/tanto-lua $(BUILD)/baselines.so $(BUILD)/bench/hosts/sandbox
	@LUA_CPATH='$(BUILD)/?.so;;' TANTO_BUILD=$(BUILD) OPENBLAS_THREAD_TIMEOUT=4 \
	  $(BUILD)/tanto-lua bench/run.lua $(ONLY)

clean:
	rm -rf $(BUILD)

include $(wildcard tools/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
