# The Metalium layer, which is a library of its own. WITH_METALIUM=0 leaves it out of `make` and
# `make install`, which then need no C++ compiler.
WITH_METALIUM ?= 1
METALIUM_LIBRARY := libtanto-metalium.so
METALIUM_OBJECTS := $(call unified_objects,$(wildcard $(METALIUM)/*/*.cpp))
METALIUM_HEADERS = $(patsubst $(METALIUM)/%,%,$(call files,$(METALIUM)/include,*.h*))
# The headers and the CMake package have tt-metal's names, so they lie where no search finds them.
METALIUM_FOLDER := tanto-metalium
METALIUM_PACKAGE := cmake/TT-MetaliumConfig.cmake

.PHONY: metalium install-metalium uninstall-metalium

ifeq ($(WITH_METALIUM),1)
NEEDS += metalium
all: metalium
install: install-metalium
endif
uninstall: uninstall-metalium
metalium: $(BUILD)/$(METALIUM_LIBRARY) $(BUILD)/tanto-metalium.pc

$(BUILD)/$(METALIUM_LIBRARY): $(METALIUM_OBJECTS) $(BUILD)/libtanto.so
	@echo "  LINK  $@"
	@$(CXX_LINK) -shared -Wl,-soname,$(METALIUM_LIBRARY) -Wl,-rpath,'$$ORIGIN' $(METALIUM_OBJECTS) \
	  $(CXX_LIBS) -o $@

# $(call metalium_pkg_config,LIBDIR,INCLUDEDIR). Metalium's programs put 64-bit addresses in lists of
# 32-bit words, which is an error in clang without the second flag.
metalium_pkg_config = printf '%s\n' 'libdir=$(subst $(space),\ ,$(1))' \
  'includedir=$(subst $(space),\ ,$(2))' 'prefix=$${libdir}/$(METALIUM_FOLDER)' '' \
  'Name: tanto-metalium' 'Description: The TT-Metalium host API on a simulated Tenstorrent chip' \
  'Version: $(VERSION)' 'Requires: fmt' \
  'Cflags: -std=c++20 -Wno-narrowing -I$${prefix}/include -I$${includedir}' \
  'Libs: -L$${libdir} $(RUN_PATH) -ltanto-metalium -ltanto'

# For hosts that use the build folder in place.
$(BUILD)/tanto-metalium.pc: tools/$(METALIUM_PACKAGE).in tools/metalium.mk $(BUILD)/tanto.pc
	@$(call fill_in,$(BUILD),$(BUILD)/include) $< | \
	  install -D -m 644 /dev/stdin $(BUILD)/$(METALIUM_FOLDER)/$(METALIUM_PACKAGE)
	@ln -sfnr $(METALIUM)/include $(BUILD)/$(METALIUM_FOLDER)/include
	@$(call metalium_pkg_config,$(abspath $(BUILD)),$(abspath $(BUILD))/include) >$@

install-metalium: metalium
	install -D -m 755 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/$(METALIUM_LIBRARY)
	@for file in $(METALIUM_HEADERS); do install -D -m 644 $(METALIUM)/$$file \
	  '$(DESTDIR)$(LIBDIR)/$(METALIUM_FOLDER)'/$$file || exit; done
	@$(call fill_in,$(LIBDIR),$(INCLUDEDIR)) tools/$(METALIUM_PACKAGE).in | \
	  install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/$(METALIUM_FOLDER)/$(METALIUM_PACKAGE)'
	@$(call metalium_pkg_config,$(LIBDIR),$(INCLUDEDIR)) | \
	  install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/tanto-metalium.pc'

uninstall-metalium:
	rm -f '$(DESTDIR)$(LIBDIR)/$(METALIUM_LIBRARY)' '$(DESTDIR)$(LIBDIR)/pkgconfig/tanto-metalium.pc'
	@rm -f $(foreach file,$(METALIUM_HEADERS) $(METALIUM_PACKAGE), \
	  '$(DESTDIR)$(LIBDIR)/$(METALIUM_FOLDER)/$(file)')
	@folder='$(DESTDIR)$(LIBDIR)/$(METALIUM_FOLDER)'; \
	  [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete
