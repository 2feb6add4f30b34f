# make install, make uninstall   with PREFIX (/usr/local) and DESTDIR; also LIBDIR and the like
# make repl                      opens the prompt
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MODULEDIR ?= $(LIBDIR)/lua/5.4
TYPESDIR ?= $(DATADIR)/tanto/types

VERSION = $(shell sed -n 's/^\#define TANTO_VERSION "\(.*\)"/\1/p' src/tanto.h)
HEADERS := src/tanto.h sim/tanto_types.h bindings/tanto_lua.h
# Editors read the annotations from the sources. Lua must not: the library has its own copy.
TYPES = $(patsubst lua/%,%,$(call files,lua,*.lua))
GENERATED_TYPES := meta/sfpu_ops.lua

.PHONY: repl install uninstall install-rock

# $(call pkg_config,LIBDIR,INCLUDEDIR). The run path lets a host start from any prefix.
space := $(subst ,, )
pkg_config = printf '%s\n' 'libdir=$(subst $(space),\ ,$(1))' \
  'includedir=$(subst $(space),\ ,$(2))' '' 'Name: tanto' \
  'Description: The Tanto host API on a simulated Tenstorrent chip' 'Version: $(VERSION)' \
  'Requires: lua5.4' 'Requires.private: $(filter-out lua5.4,$(PACKAGES))' \
  'Cflags: -I$${includedir}' \
  'Libs: -L$${libdir} $(if $(filter /usr/lib%,$(1)),,$(RUN_PATH)) -ltanto' \
  'Libs.private: -lm -pthread'
RUN_PATH := -Wl,-rpath,$${libdir}

all: $(BUILD)/tanto.pc

# For hosts that use the build folder in place. It shows them no private header.
$(BUILD)/tanto.pc: $(HEADERS) tools/install.mk
	@mkdir -p $(BUILD)/include
	@cp $(HEADERS) $(BUILD)/include
	@$(call pkg_config,$(abspath $(BUILD)),$(abspath $(BUILD))/include) >$@

EXAMPLE_CHECKS := $(addprefix tidy/,$(wildcard examples/*.c))
$(EXAMPLE_CHECKS): $(BUILD)/tanto.pc
$(EXAMPLE_CHECKS): LANGUAGE += -I$(BUILD)/include

repl: $(BUILD)/tanto-lua
	@$(BUILD)/tanto-lua -i

# The module finds the library by a relative path, so that a prefix can be moved.
install: all
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(BUILD)/tanto-lua
	install -D -m 755 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libtanto.so.$(SOVERSION)
	ln -sf libtanto.so.$(SOVERSION) '$(DESTDIR)$(LIBDIR)/libtanto.so'
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libtanto.a
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' $(HEADERS)
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/man/man1' docs/tanto-lua.1
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(MODULEDIR)'
	@$(call pkg_config,$(LIBDIR),$(INCLUDEDIR)) >'$(DESTDIR)$(LIBDIR)/pkgconfig/tanto.pc'
	@rm -f '$(DESTDIR)$(MODULEDIR)/tanto.so'
	@$(call link_module,/$(shell realpath -ms --relative-to='$(MODULEDIR)' '$(LIBDIR)')) \
	  -o '$(DESTDIR)$(MODULEDIR)/tanto.so'
	@chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/tanto.pc' '$(DESTDIR)$(MODULEDIR)/tanto.so'
	@for file in $(TYPES); do \
	  install -D -m 644 lua/$$file '$(DESTDIR)$(TYPESDIR)'/$$file || exit; done
	@$(BUILD)/tanto-lua -e 'io.write(require("tanto.ops.sfpu").annotations())' | \
	  install -m 644 /dev/stdin '$(DESTDIR)$(TYPESDIR)/$(GENERATED_TYPES)'

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/tanto-lua' '$(DESTDIR)$(DATADIR)/man/man1/tanto-lua.1' \
	  '$(DESTDIR)$(MODULEDIR)/tanto.so' $(foreach file,$(notdir $(HEADERS)),'$(DESTDIR)$(INCLUDEDIR)/$(file)') \
	  $(foreach file,libtanto.so libtanto.so.$(SOVERSION) libtanto.a pkgconfig/tanto.pc,'$(DESTDIR)$(LIBDIR)/$(file)')
	@rm -f $(foreach file,$(TYPES) $(GENERATED_TYPES),'$(DESTDIR)$(TYPESDIR)/$(file)')
	@for folder in '$(DESTDIR)$(TYPESDIR)' '$(DESTDIR)$(DATADIR)/tanto'; do \
	  [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

# A rock has only a program and modules, so the library lies beside its module.
install-rock: all
	install -D -m 755 -t '$(BINDIR)' $(BUILD)/tanto-lua
	install -D -m 755 -t '$(MODULEDIR)' $(BUILD)/tanto.so $(BUILD)/libtanto.so.$(SOVERSION)
