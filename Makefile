#   make               builds into build/bin and build/lib, and installs nothing
#   make demo          installs missing packages, builds, and stretches a bunny (or MODEL=FILE)
#   make test          installs missing packages, builds, and runs the tests (or TESTS='FILE...')
#   make lint          format, layers, static analysis, warnings, shell scripts, Python and man pages
#   make bench         times the benchmark scenes (or SCENES='NAME...')
#   make fuzz          runs each fuzz target for FUZZ_SECONDS (or FUZZ='PROGRAM/NAME...')
#   make test-sanitized  runs some of the physics tests under ASan and UBSan
#   make test-interop  checks exports in other software
#   make test-models   runs Debian's sample models through the whole pipeline
#   make test-limits   checks that time and memory grow in proportion to size
#   make test-install  as root: installs in minimal Debian systems, and sweeps under Slurm
#   make test-random   random scenes, checked for energy and depth (SEEDS)
#   make test-shatter  shatters a bunny with fifty seeds, under the sanitizers
#   make test-aarch64  installs a cross compiler and qemu, and tests the NEON kernels (or TESTS='FILE...')
#   make wheel         builds the Python module as a wheel
#   make install, uninstall (PREFIX, DESTDIR), dist, deb, clean
#
# VIEWER=no leaves out femview and OpenGL. Sources are found by folder: a new file needs no line
# here, and a new package needs one in .ci/packages.
BUILD ?= build
PREFIX ?= /usr/local
VIEWER ?= yes
JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= /usr/bin/python3
# Under PREFIX.
PYTHON_SITE ?= lib/python3/dist-packages

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wold-style-definition -Wvla -Wformat=2 -Wno-psabi
# Fusing a multiply and an add is left to the source, so that results do not hang on the optimiser.
LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -ffp-contract=off -fno-math-errno \
	-pthread -Ilib
# The programs and the shared library are linked from the same objects.
COMPILE = $(CC) $(LANGUAGE) -fPIC -fno-semantic-interposition $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP

# pkg-config names. A program keeps only the libraries that it calls.
PACKAGES := libxxhash assimp libpng libcjson stb expat zlib
VIEWER_PACKAGES := glfw3 epoxy
LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -pthread
VIEWER_LIBS = $(shell $(PKG_CONFIG) --libs $(VIEWER_PACKAGES))

# A file named *_simd.c is compiled once for any CPU and, on x86-64, once more for AVX2. On AArch64
# the first is for NEON. There gcc 12's own vectoriser gives the shells wrong forces.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
HAS_AVX2 := $(findstring x86_64,$(MACHINE))
%_simd.o: LANES := $(if $(findstring aarch64,$(MACHINE)),-DFEM_LANES_NEON -fno-tree-slp-vectorize)
sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1)) \
	$(if $(HAS_AVX2),$(patsubst %.c,$(BUILD)/obj/%.avx2.o,$(filter %_simd.c,$(1))))

WITH_VIEWER := $(if $(filter no,$(VIEWER)),,viewer)
FOLDERS := $(patsubst %/main.c,%,$(wildcard tools/*/main.c $(WITH_VIEWER:%=%/main.c)))
program = $(if $(filter viewer,$(1)),femview,$(notdir $(1)))
PROGRAMS := $(foreach folder,$(FOLDERS),$(BUILD)/bin/$(call program,$(folder)))
LIBFEM := $(BUILD)/lib/libfem.a
SIM_STATIC := $(BUILD)/lib/libfempipe-sim.a
SIM_SHARED := $(BUILD)/lib/libfempipe-sim.so.0
PYTHON_MODULE := $(wildcard $(addprefix tools/femstep/python/fempipe/,*.py py.typed))
UNIT_FOLDERS := $(wildcard $(addprefix tests/unit/,common lib $(notdir $(PROGRAMS))))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard $(UNIT_FOLDERS:%=%/*_test.c)))
FUZZ ?= $(patsubst tests/fuzz/%.c,%,$(wildcard $(patsubst %,tests/fuzz/%/*.c,$(notdir $(PROGRAMS)))))
PAGE_SOURCES := $(wildcard $(FOLDERS:%=%/*.1.scd))
PAGES := $(patsubst %.scd,$(BUILD)/share/man/man1/%,$(notdir $(PAGE_SOURCES)))
OVERVIEW := $(BUILD)/share/man/man7/fempipe.7
SIM_PAGE := $(BUILD)/share/man/man3/fempipe_sim.3
VERSION := $(shell sed -n 's/.*define FEM_VERSION "\(.*\)"/\1/p' lib/tool/tool.h)

SETUP = CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' .ci/setup
# After set-up a fresh make must look at the system again: the compiler may be new.
AGAIN = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
BIN := $(abspath $(BUILD))/bin
WITH_PROGRAMS = FEM_BIN="$(BIN)" PATH="$(BIN):$$PATH"

.PHONY: all programs libraries wheel python units fuzzers man requirements demo test lint format layers symbols scripts analyse bench \
	fuzz test-random test-sanitized test-interop test-models test-shatter test-aarch64 test-limits test-install install uninstall dist deb clean
.SECONDARY:
.DELETE_ON_ERROR:
all: programs libraries $(if $(shell command -v scdoc),man)
programs: $(PROGRAMS)
libraries: $(SIM_STATIC) $(SIM_SHARED)
units: $(UNIT_TESTS) fuzzers
fuzzers: $(FUZZ:%=$(BUILD)/fuzz/%)
man: $(PAGES) $(OVERVIEW) $(SIM_PAGE)

requirements:
	@$(SETUP) --check build $(WITH_VIEWER)

$(BUILD)/obj/%.o: %.c | requirements
	@mkdir -p $(@D)
	$(COMPILE) $(INCLUDES) $(TEST_INCLUDES) $(LANES) -c $< -o $@

$(BUILD)/obj/%.avx2.o: %.c | requirements
	@mkdir -p $(@D)
	$(COMPILE) $(INCLUDES) $(TEST_INCLUDES) -mavx2 -mfma -DFEM_LANES_AVX2 -c $< -o $@

$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(LIBFEM): $(call objects,$(call sources,lib))

# The simulator's library has one object for each public header, which hides all other symbols.
PUBLIC_OBJECTS := $(BUILD)/obj/public/simulator.o $(BUILD)/obj/public/reader.o
$(BUILD)/obj/public/simulator.o: $(call objects,$(call sources,tools/femstep/library)) \
	$(BUILD)/lib/femstep.a $(LIBFEM)
$(BUILD)/obj/public/reader.o: $(BUILD)/obj/lib/fempipe.o $(LIBFEM)
$(PUBLIC_OBJECTS):
	@mkdir -p $(@D)
	$(CC) -r -nostdlib $^ -o $@
	objcopy --wildcard --keep-global-symbol='fempipe_*' $@
$(SIM_STATIC): $(PUBLIC_OBJECTS)
$(SIM_SHARED): $(PUBLIC_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) $^ $(shell $(PKG_CONFIG) --libs libxxhash) \
		-lm -pthread -o $@

# The unit tests in tests/unit/NAME/ see the parts of program NAME; those in lib/ see libfem alone.
# A file there that is not a *_test.c is shared by the tests beside it, and one in common/ by all.
$(BUILD)/lib/testing.a: $(call objects,$(wildcard tests/unit/common/*.c))
$(BUILD)/obj/tests/unit/%: TEST_INCLUDES := -Itests/unit
define unit_rules
$(BUILD)/tests/$(1)/%: $(BUILD)/obj/tests/unit/$(1)/%.o \
		$(call objects,$(filter-out %_test.c,$(wildcard tests/unit/$(1)/*.c))) \
		$(BUILD)/lib/testing.a $(2) $(LIBFEM)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $$^ -lcmocka $$(LIBS) $(3) -o $$@
endef

# A fuzz target can call its program's main, under another name. Its own is libFuzzer's or a replay.
FUZZ_MAIN ?= $(BUILD)/obj/tests/fuzz/common/replay.o
$(BUILD)/obj/tests/fuzz/%: TEST_INCLUDES := -Itests/fuzz
$(BUILD)/obj/%/entry.o: $(BUILD)/obj/%/main.o
	objcopy --redefine-sym main=fuzz_program $< $@

define program_rules
$(BUILD)/obj/$(1)/% $(BUILD)/obj/tests/unit/$(2)/% $(BUILD)/obj/tests/fuzz/$(2)/%: INCLUDES := \
	$(addprefix -I,$(1) $(wildcard $(1)/sim))
$(BUILD)/lib/$(2).a: $(call objects,$(filter-out $(1)/main.c,$(call sources,$(1))))
$(BUILD)/bin/$(2): $(BUILD)/obj/$(1)/main.o $(BUILD)/lib/$(2).a $(LIBFEM)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $$^ $$(LIBS) $(3) -o $$@
$(BUILD)/fuzz/$(2)/%: $(BUILD)/obj/tests/fuzz/$(2)/%.o $(BUILD)/obj/tests/fuzz/common/fuzz.o \
		$(FUZZ_MAIN) $(BUILD)/obj/$(1)/entry.o $(BUILD)/lib/$(2).a $(LIBFEM)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $$^ $$(LIBS) $(3) -o $$@
$(call unit_rules,$(2),$(BUILD)/lib/$(2).a,$(3))
endef

$(eval $(call unit_rules,lib))
$(foreach folder,$(FOLDERS),$(eval $(call program_rules,$(folder),$(call program,$(folder)),\
	$(if $(filter viewer,$(folder)),$$(VIEWER_LIBS)))))

vpath %.1.scd $(FOLDERS)
$(BUILD)/share/man/man1/%.1: %.1.scd
	@mkdir -p $(@D)
	scdoc < $< > $@

$(OVERVIEW): tools/fempipe.7.scd
$(SIM_PAGE): tools/femstep/library/fempipe_sim.3.scd
$(OVERVIEW) $(SIM_PAGE):
	@mkdir -p $(@D)
	scdoc < $< > $@

# MODEL reaches the shell through the environment, so any file name works.
export MODEL
demo:
	@$(SETUP) build demo $(WITH_VIEWER)
	@echo "Building into $(BUILD)/bin."
	@$(MAKE) $(AGAIN) -s all
	@$(WITH_PROGRAMS) VIEWER=$(VIEWER) .ci/demo out $${MODEL:+"$$MODEL"}

# The slowest come first, so that the cores finish together.
TESTS ?= $(wildcard tests/physics/*.bats) \
	$(filter-out $(if $(WITH_VIEWER),,tests/cli/femview%),$(wildcard tests/cli/*.bats)) $(UNIT_TESTS)
test:
	@$(SETUP) build test $(WITH_VIEWER)
	@echo "Building into $(BUILD)."
	@$(MAKE) $(AGAIN) -s all units
	@$(WITH_PROGRAMS) tests/run -j $(JOBS) $(TESTS)

bench: programs libraries
	@$(SETUP) --check bench
	@$(WITH_PROGRAMS) tests/bench/run $(SCENES)

CHECKED := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
CHECKED_BUILD := BUILD=$(BUILD)/checked VIEWER=no CFLAGS='$(CHECKED)'
CHECKED_UNITS := $(patsubst %,$(BUILD)/checked/tests/femstep/%_test,api contact fracture library random_calls)
CHECKED_PHYSICS ?= $(patsubst %,tests/physics/%.bats,fracture penalty)
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
SANITIZED := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
# The kernels parse nothing, and with coverage and UBSan each would take minutes to compile.
%_simd.o %_simd.avx2.o: override CFLAGS := \
	$(subst $(CHECKED),-O1 -g1 -fsanitize=address,$(subst $(SANITIZED),-O1 -g -fsanitize=address,$(CFLAGS)))
fuzz:
	@$(SETUP) --check build fuzz
	@$(MAKE) $(AGAIN) -s BUILD=$(BUILD)/sanitized CC='$(FUZZ_CC)' CFLAGS='$(SANITIZED)' \
		LDFLAGS=-fsanitize=fuzzer FUZZ_MAIN= fuzzers
	@tests/fuzz/run $(BUILD)/sanitized $(FUZZ_SECONDS) $(FUZZ)

test-interop: programs
	@$(WITH_PROGRAMS) tests/interop/run

# The simulator under the sanitizers, fed by the ordinary build of the other programs.
test-sanitized: programs
	@$(SETUP) --check test
	@$(MAKE) $(AGAIN) -s $(CHECKED_BUILD) $(BUILD)/checked/bin/femstep $(CHECKED_UNITS)
	@mkdir -p $(BUILD)/checked/femstep && cp $(BUILD)/checked/bin/femstep $(BUILD)/checked/femstep
	@FEM_BIN="$(abspath $(BUILD))/checked/femstep:$(BIN)" tests/run -j $(JOBS) $(CHECKED_PHYSICS) $(CHECKED_UNITS)

SEEDS ?= 1 500
test-random: programs
	@$(WITH_PROGRAMS) tests/random/run $(SEEDS)

test-shatter:
	@$(MAKE) $(AGAIN) -s $(CHECKED_BUILD) programs
	@PATH="$(abspath $(BUILD))/checked/bin:$$PATH" tests/shatter/run

# The programs that have kernels and need no importer, fed by the ordinary build of the others.
ARM := $(BUILD)/aarch64
ARM_LIBRARIES := $(abspath $(ARM))/libraries/usr/lib/aarch64-linux-gnu
ARM_BUILD := BUILD=$(ARM) VIEWER=no CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
	LIBS='-L$(ARM_LIBRARIES) -lxxhash -lm -pthread'
ARM_TESTS = $(if $(filter file,$(origin TESTS)),$(shell sed 's/\#.*//' tests/aarch64/chosen),$(TESTS))
test-aarch64: programs
	@$(SETUP) build test aarch64
	@tests/aarch64/fetch $(ARM)/libraries
	@$(MAKE) $(AGAIN) -s $(ARM_BUILD) $(ARM)/bin/femstep $(ARM)/bin/femmodes $(ARM)/obj/tests/aarch64/helpers_simd.o \
		$(patsubst tests/unit/%.c,$(ARM)/tests/%,$(filter %.c,$(ARM_TESTS)))
	@$(WITH_PROGRAMS) tests/aarch64/run $(ARM) $(JOBS) $(ARM_TESTS)

test-models: programs
	@$(SETUP) --check models
	rm -rf $(BUILD)/models
	@$(WITH_PROGRAMS) tests/models/run $(BUILD)/models $(JOBS)

test-limits: programs
	@$(SETUP) --check bench
	@$(WITH_PROGRAMS) tests/limits/run

test-install: programs dist
	@$(SETUP) --check root
	tests/install/run $(BUILD)/roots $(BUILD)/fempipe-$(VERSION).tar.gz
	@$(WITH_PROGRAMS) tests/install/slurm.sh

# Lint has a build of its own, with warnings as errors, and analyses only what has changed.
TREE = $(wildcard .ci formats lib pipelines tests tools viewer)
SCRIPTS = $(shell find $(TREE) -name '*.bats' -o -name '*.bash') \
	$(shell grep -rlE '^.!(/bin/|/usr/bin/env )(ba)?sh' $(TREE))
lint:
	@$(SETUP) --check build lint $(WITH_VIEWER)
	@$(MAKE) $(AGAIN) -s -k BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' format layers symbols scripts python man analyse

format:
	clang-format --dry-run --Werror $$(find $(TREE) -name '*.[ch]')

layers:
	.ci/layers

# No two symbols clash, so all of our code links into one program.
symbols: $(PROGRAMS:$(BUILD)/bin/%=$(BUILD)/lib/%.a) $(LIBFEM)
	! nm -g --defined-only $^ | awk 'NF == 3 { print $$3 }' | sort | uniq -d | grep .

scripts:
	shellcheck --external-sources --source-path=SCRIPTDIR $(sort $(SCRIPTS))

TYPED = tools/femstep/python $(wildcard pipelines/*/*.py)
python:
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(TYPED)
	$(PYTHON) -m flake8 --max-line-length 100 $(TYPED)

ANALYSED = $(call sources,formats lib $(FOLDERS) $(UNIT_FOLDERS) tests/fuzz)
analyse: $(ANALYSED:%.c=$(BUILD)/obj/%.tidy)
$(BUILD)/obj/%.tidy: %.c $(BUILD)/obj/%.o .clang-tidy
	clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(INCLUDES) $(TEST_INCLUDES) \
		> $@ 2>&1 || { cat $@; exit 1; }

# The folder reaches the shell through the environment, so any name works.
export PREFIX DESTDIR
DEST = "$$DESTDIR$$PREFIX"
COMPLETIONS = $(DEST)/share/bash-completion/completions
SITE = $(DEST)/$(PYTHON_SITE)/fempipe
install: all
	install -d $(addprefix $(DEST)/,bin include lib/pkgconfig share/man/man1 share/man/man3 \
		share/man/man7 share/fempipe/formats) $(COMPLETIONS) $(SITE)
	install -m 755 $(PROGRAMS) $(DEST)/bin
	$(if $(shell command -v scdoc),install -m 644 $(PAGES) $(DEST)/share/man/man1 && \
		install -m 644 $(SIM_PAGE) $(DEST)/share/man/man3 && \
		install -m 644 $(OVERVIEW) $(DEST)/share/man/man7, \
		@echo "There is no scdoc here, so the man pages are left out.")
	install -m 644 lib/fempipe.h tools/femstep/library/fempipe_sim.h $(DEST)/include
	install -m 644 $(LIBFEM) $(SIM_STATIC) $(SIM_SHARED) $(DEST)/lib
	ln -sf $(notdir $(SIM_SHARED)) $(DEST)/lib/libfempipe-sim.so
	install -m 644 $(PYTHON_MODULE) $(SITE)
	ln -sfr $(DEST)/lib/$(notdir $(SIM_SHARED)) $(SITE)
	for file in lib/fempipe.pc tools/femstep/library/fempipe-sim.pc; do \
		target=$(DEST)/lib/pkgconfig/$${file##*/}; \
		{ printf 'prefix=%s\n' "$$PREFIX" | sed 's/[ "#\\'\'']/\\&/g'; \
		sed 's/@VERSION@/$(VERSION)/' $$file.in; } > "$$target" && chmod 644 "$$target" || exit; done
	install -m 644 $(wildcard README.md) tools/completion.bash $(DEST)/share/fempipe
	for name in $(notdir $(PROGRAMS)); do \
		ln -sf ../../fempipe/completion.bash $(COMPLETIONS)/$$name || exit; done
	install -m 644 formats/* $(DEST)/share/fempipe/formats
	cp -R pipelines $(DEST)/share/fempipe
	chmod -R u+w,go=rX $(DEST)/share/fempipe

uninstall:
	for name in $(sort $(notdir $(PROGRAMS)) femview); do \
		rm -f $(DEST)/bin/$$name $(DEST)/share/man/man1/$$name.1 $(COMPLETIONS)/$$name; done
	rm -f $(addprefix $(DEST)/,include/fempipe.h lib/libfem.a lib/pkgconfig/fempipe.pc \
		share/man/man7/fempipe.7 include/fempipe_sim.h lib/pkgconfig/fempipe-sim.pc \
		$(addprefix lib/libfempipe-sim.,a so so.0) share/man/man3/fempipe_sim.3)
	rm -rf $(DEST)/share/fempipe $(SITE)

wheel: $(SIM_SHARED)
	@$(SETUP) --check wheel
	rm -rf $(BUILD)/wheel && mkdir -p $(BUILD)/wheel/fempipe
	cp $(PYTHON_MODULE) $(BUILD)/wheel/fempipe
	strip --strip-unneeded $(SIM_SHARED) -o $(BUILD)/wheel/fempipe/$(notdir $(SIM_SHARED))
	sed 's/@VERSION@/$(VERSION)/' tools/femstep/python/pyproject.toml.in > $(BUILD)/wheel/pyproject.toml
	printf '[bdist_wheel]\nplat_name = linux_%s\n' "$$(uname -m)" > $(BUILD)/wheel/setup.cfg
	$(PYTHON) -m build --wheel --no-isolation --outdir $(BUILD) $(BUILD)/wheel

# In a clone, only what git tracks.
dist:
	@mkdir -p $(BUILD)
	{ if [ -e .git ]; then git ls-files; else find Makefile README.md .clang-* $(TREE) -type f; fi; } \
		| LC_ALL=C sort | tar --transform 's,^,fempipe-$(VERSION)/,S' --owner=0 --group=0 \
		--numeric-owner -czf $(BUILD)/fempipe-$(VERSION).tar.gz -T -

deb:
	@$(SETUP) --check build deb $(WITH_VIEWER)
	rm -rf $(BUILD)/deb
	$(MAKE) $(AGAIN) -s install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/fempipe
	.ci/deb $(BUILD)/deb $(VERSION)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
