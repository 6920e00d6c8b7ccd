.PHONY: libmm.so
TAKES_libmm.so := $(filter-out SANITIZE AR,$(BUILD_SETTINGS))

libmm.so:
	@$(CC) $(SHARED) -fvisibility=hidden -Wl,-z,initfirst,-z,defs tools/preload/preload.c -o $@ $(LDFLAGS)
