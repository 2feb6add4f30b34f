# make install, make uninstall   with PREFIX (/usr/local) and DESTDIR; also LIBDIR and the like
# make rock                      packs a source rock for `luarocks install`
# make repl                      opens the prompt
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MODULEDIR ?= $(LIBDIR)/lua/5.4
TYPESDIR ?= $(DATADIR)/tanto/types
FOLDER_VARIABLES := DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR MODULEDIR TYPESDIR
# Installed files name these folders, so a relative one is made absolute.
absolute = $(if $(filter-out /%,$(firstword $(1))),$(shell realpath -ms -- '$(call expand_home,$(1))'),$(1))
$(foreach name,$(FOLDER_VARIABLES),$(eval override $(name) := $$(call absolute,$$($(name)))))
# The tests install into temporary folders, and must not inherit these.
unexport $(FOLDER_VARIABLES)

VERSION = $(shell sed -n 's/^\#define TANTO_VERSION "\(.*\)"/\1/p' src/tanto.h)
HEADERS := src/tanto.h sim/tanto_types.h bindings/tanto_lua.h bindings/cpp/tanto.hpp
# This path is too general for a shared include folder, so the header is installed under tanto/.
RONIN_HEADER := host/core/api.hpp
# Editors read the annotations from the sources. Lua must not: the library has its own copy.
TYPES = $(patsubst lua/%,%,$(call files,lua,*.lua))
GENERATED_TYPES := meta/sfpu_ops.lua

CMAKE_FILES := $(patsubst tools/cmake/%.in,%,$(wildcard tools/cmake/tanto*.in))

.PHONY: repl install uninstall rock install-rock

# $(call pkg_config,LIBDIR,INCLUDEDIR). The run path lets a host start from any prefix.
space := $(subst ,, )
pkg_config = printf '%s\n' 'libdir=$(subst $(space),\ ,$(1))' \
  'includedir=$(subst $(space),\ ,$(2))' '' 'Name: tanto' \
  'Description: The Tanto host API on a simulated Tenstorrent chip' 'Version: $(VERSION)' \
  'Requires: lua5.4' 'Requires.private: $(filter-out lua5.4,$(PACKAGES))' \
  'Cflags: -I$${includedir} -I$${includedir}/tanto' \
  'Libs: -L$${libdir} $(if $(filter /usr/lib%,$(1)),,$(RUN_PATH)) -ltanto' \
  'Libs.private: -lm -pthread'
RUN_PATH := -Wl,-rpath,$${libdir}

all: $(BUILD)/tanto.pc

# For hosts that use the build folder in place. The copies keep private headers out of their path.
$(BUILD)/tanto.pc: $(HEADERS) bindings/cpp/$(RONIN_HEADER) tools/install.mk
	@mkdir -p $(BUILD)/include
	@cp $(HEADERS) $(BUILD)/include
	@install -D -m 644 bindings/cpp/$(RONIN_HEADER) $(BUILD)/include/tanto/$(RONIN_HEADER)
	@$(call pkg_config,$(abspath $(BUILD)),$(abspath $(BUILD))/include) >$@

EXAMPLE_CHECKS := $(addprefix tidy/,$(wildcard examples/*.c))
$(EXAMPLE_CHECKS): $(BUILD)/tanto.pc
$(EXAMPLE_CHECKS): LANGUAGE += -I$(BUILD)/include

repl: $(BUILD)/tanto-lua
	@$(BUILD)/tanto-lua -i

# The module and the CMake package use relative paths, so that a prefix can be moved.
relative = $(shell realpath -ms --relative-to='$(1)' '$(2)')
# $(call fill_in,LIBDIR,INCLUDEDIR) TEMPLATE
fill_in = sed 's|@VERSION@|$(VERSION)|; s|@SOVERSION@|$(SOVERSION)|; \
  s|@INCLUDEDIR@|$(call relative,$(1),$(2))|'
MODULE_RUN_PATH ?= $$ORIGIN/$(call relative,$(MODULEDIR),$(LIBDIR))

install: all
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(BUILD)/tanto-lua
	install -D -m 755 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libtanto.so.$(SOVERSION)
	ln -sf libtanto.so.$(SOVERSION) '$(DESTDIR)$(LIBDIR)/libtanto.so'
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libtanto.a
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' $(HEADERS)
	install -D -m 644 bindings/cpp/$(RONIN_HEADER) '$(DESTDIR)$(INCLUDEDIR)/tanto/$(RONIN_HEADER)'
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/man/man1' docs/tanto-lua.1
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(MODULEDIR)'
	@$(call pkg_config,$(LIBDIR),$(INCLUDEDIR)) >'$(DESTDIR)$(LIBDIR)/pkgconfig/tanto.pc'
	@rm -f '$(DESTDIR)$(MODULEDIR)/tanto.so'
	@$(call link_module,$(MODULE_RUN_PATH)) \
	  -o '$(DESTDIR)$(MODULEDIR)/tanto.so'
	@chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/tanto.pc' '$(DESTDIR)$(MODULEDIR)/tanto.so'
	@for file in $(CMAKE_FILES); do $(call fill_in,$(LIBDIR),$(INCLUDEDIR)) tools/cmake/$$file.in | \
	  install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/cmake/tanto'/$$file || exit; done
	@for file in $(TYPES); do \
	  install -D -m 644 lua/$$file '$(DESTDIR)$(TYPESDIR)'/$$file || exit; done
	@$(BUILD)/tanto-lua -e 'io.write(require("tanto.ops.sfpu").annotations())' | \
	  install -m 644 /dev/stdin '$(DESTDIR)$(TYPESDIR)/$(GENERATED_TYPES)'

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/tanto-lua' '$(DESTDIR)$(DATADIR)/man/man1/tanto-lua.1' \
	  '$(DESTDIR)$(MODULEDIR)/tanto.so' \
	  $(foreach file,$(notdir $(HEADERS)) tanto/$(RONIN_HEADER),'$(DESTDIR)$(INCLUDEDIR)/$(file)') \
	  $(foreach file,libtanto.so libtanto.so.$(SOVERSION) libtanto.a pkgconfig/tanto.pc \
	    $(addprefix cmake/tanto/,$(CMAKE_FILES)),'$(DESTDIR)$(LIBDIR)/$(file)')
	@rm -f $(foreach file,$(TYPES) $(GENERATED_TYPES),'$(DESTDIR)$(TYPESDIR)/$(file)')
	@for folder in '$(DESTDIR)$(TYPESDIR)' '$(DESTDIR)$(DATADIR)/tanto' '$(DESTDIR)$(LIBDIR)/cmake/tanto' \
	  '$(DESTDIR)$(INCLUDEDIR)/tanto'; do \
	  [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

ROCK = tanto-$(VERSION)-1
ROCK_SOURCES := Makefile README.md CHANGELOG.md sim src bindings lua kernels tools docs examples

rock:
	@tools/packages check rock
	@rm -rf $(BUILD)/packing && mkdir -p $(BUILD)/packing
	@tar -czf $(BUILD)/packing/tanto-$(VERSION).tar.gz --transform 's|^|tanto-$(VERSION)/|' \
	  --owner=0 --group=0 $(ROCK_SOURCES)
	@sed '/^-- Built in place/d; s|^version = .*|version = "$(VERSION)-1"|' tanto-scm-1.rockspec | \
	  sed 's|^source = .*|source = { url = "file://tanto-$(VERSION).tar.gz", dir = "tanto-$(VERSION)" }|' \
	  >$(BUILD)/packing/$(ROCK).rockspec
	@rm -f $(BUILD)/$(ROCK).src.rock
	zip -qj $(BUILD)/$(ROCK).src.rock $(BUILD)/packing/*

# LuaRocks moves a rock's bin/ and lib/ into its tree, and leaves the rest in the rock's own folder.
# So all that a C host needs lies in prefix/ there, and the module has the library's full path.
install-rock: all
	@$(MAKE) --no-print-directory install PREFIX='$(ROCKDIR)/prefix' BINDIR='$(ROCKDIR)/bin' \
	  LIBDIR='$(ROCKDIR)/prefix/lib' MODULEDIR='$(ROCKDIR)/lib' \
	  MODULE_RUN_PATH='$(ROCKDIR)/prefix/lib'
