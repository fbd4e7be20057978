# `make` builds into $(BUILD)/bin and installs nothing. Sources are found by folder: a new file
# needs no line here.
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wold-style-definition -Wvla -Wformat=2 -Wno-psabi
# Fusing a multiply and an add is left to the source, so that results do not hang on the optimiser.
LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -ffp-contract=off -fno-math-errno \
	-pthread -Ilib
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP

# pkg-config names. A program keeps only the libraries that it calls.
PACKAGES := libxxhash assimp libpng libcjson stb
VIEWER_PACKAGES := glfw3 epoxy
LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -pthread
VIEWER_LIBS = $(shell $(PKG_CONFIG) --libs $(VIEWER_PACKAGES))

# A file named *_simd.c is compiled once for any CPU and, on x86-64, once more for AVX2.
HAS_AVX2 := $(findstring x86_64,$(shell $(CC) -dumpmachine))
sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1)) \
	$(if $(HAS_AVX2),$(patsubst %.c,$(BUILD)/obj/%.avx2.o,$(filter %_simd.c,$(1))))

FOLDERS := $(patsubst %/main.c,%,$(wildcard tools/*/main.c viewer/main.c))
program = $(if $(filter viewer,$(1)),femview,$(notdir $(1)))
PROGRAMS := $(foreach folder,$(FOLDERS),$(BUILD)/bin/$(call program,$(folder)))
LIBFEM := $(BUILD)/lib/libfem.a
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*/*_test.c))

.PHONY: all units clean
.SECONDARY:
.DELETE_ON_ERROR:
all: $(PROGRAMS)
units: $(UNIT_TESTS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(INCLUDES) -c $< -o $@

$(BUILD)/obj/%.avx2.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(INCLUDES) -mavx2 -mfma -DFEM_LANES_AVX2 -c $< -o $@

$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(LIBFEM): $(call objects,$(call sources,lib))

# The unit tests in tests/unit/NAME/ see the parts of program NAME; those in lib/ see libfem alone.
# A file there that is not a *_test.c is shared by the tests beside it.
define unit_rules
$(BUILD)/tests/$(1)/%: $(BUILD)/obj/tests/unit/$(1)/%.o \
		$(call objects,$(filter-out %_test.c,$(wildcard tests/unit/$(1)/*.c))) $(2) $(LIBFEM)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $$^ -lcmocka $$(LIBS) $(3) -o $$@
endef

define program_rules
$(BUILD)/obj/$(1)/%.o $(BUILD)/obj/tests/unit/$(2)/%.o: INCLUDES := -I$(1)
$(BUILD)/lib/$(2).a: $(call objects,$(filter-out $(1)/main.c,$(call sources,$(1))))
$(BUILD)/bin/$(2): $(BUILD)/obj/$(1)/main.o $(BUILD)/lib/$(2).a $(LIBFEM)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $$^ $$(LIBS) $(3) -o $$@
$(call unit_rules,$(2),$(BUILD)/lib/$(2).a,$(3))
endef

$(eval $(call unit_rules,lib))
$(foreach folder,$(FOLDERS),$(eval $(call program_rules,$(folder),$(call program,$(folder)),\
	$(if $(filter viewer,$(folder)),$$(VIEWER_LIBS)))))

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
