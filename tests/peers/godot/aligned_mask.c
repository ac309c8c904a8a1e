// Debian's Embree uses AVX-512 where it can, and then needs a mask of rays that is aligned to 64 bytes.
// Godot's own copy has no AVX-512, so Godot does not align its mask, and crashes. This passes on an aligned copy.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdalign.h>

enum { RAYS = 16 };

static void (*real)(const int *valid, void *scene, void *rays, void *arguments);

__attribute__((constructor)) static void find_real(void) { real = dlsym(RTLD_NEXT, "rtcIntersect16"); }

void rtcIntersect16(const int *valid, void *scene, void *rays, void *arguments) {
    alignas(64) int aligned[RAYS];
    for (int ray = 0; ray < RAYS; ray++) aligned[ray] = valid[ray];
    real(aligned, scene, rays, arguments);
}
