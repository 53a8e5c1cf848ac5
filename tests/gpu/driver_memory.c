/* The stand-in's memory. */
#include "driver.h"

#include <sys/mman.h>

enum { GUARD_BYTES = 64 << 10, ALIGNMENT = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all regions */

/* Swaps `with` into the place of the region that starts at `start`, and returns that region. */
static struct region replace_region(const uint8_t *start, struct region with) {
    pthread_mutex_lock(&lock);
    struct region *region = current()->regions;
    while (region->start != start)
        if (++region == current()->regions + MOST_REGIONS)
            misuse("no such memory, or too many regions of it");
    const struct region replaced = *region;
    *region = with;
    pthread_mutex_unlock(&lock);
    return replaced;
}

/* One with no start if there is none. */
static struct region region_around(CUcontext context, const uint8_t *address, bool is_pinned) {
    struct region found = {0};
    pthread_mutex_lock(&lock);
    for (const struct region *each = context->regions; each < context->regions + MOST_REGIONS;
         each++)
        if (each->is_pinned == is_pinned && each->start <= address &&
            address < each->start + each->size)
            found = *each;
    pthread_mutex_unlock(&lock);
    return found;
}

bool is_on_device(CUdeviceptr start, size_t size) {
    const struct region region = region_around(current(), pointer_to(start), false);
    return region.start && pointer_to(start) + size <= region.start + region.size;
}

static size_t free_bytes(void) {
    const char *setting = getenv("STANDIN_FREE_BYTES");
    size_t bytes = setting ? strtoul(setting, NULL, 10) : (size_t)1 << 30;
    pthread_mutex_lock(&lock);
    for (const struct region *each = current()->regions; each < current()->regions + MOST_REGIONS;
         each++)
        bytes -= each->is_pinned ? 0 : each->size < bytes ? each->size : bytes;
    pthread_mutex_unlock(&lock);
    return bytes;
}

EXPORTED CUresult cuMemGetInfo(size_t *free, size_t *total) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    *free = *total = free_bytes();
    return CUDA_SUCCESS;
}

/* It knows only the primary contexts' memory, and the attributes that permgen asks for. */
EXPORTED CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                         void **data, CUdeviceptr ptr) {
    for (int card = 0; card < CARDS; card++) {
        const struct region region = region_around(&primary_contexts[card], pointer_to(ptr), false);
        const bool is_mapped =
            region.start && pointer_to(ptr) < region.start + region.size - region.unmapped;
        for (unsigned i = 0; is_mapped && i < numAttributes; i++) {
            if (attributes[i] == CU_POINTER_ATTRIBUTE_MAPPED)
                *(unsigned *)data[i] = 1;
            else if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
                *(unsigned *)data[i] = CU_MEMORYTYPE_DEVICE;
            else if (attributes[i] == CU_POINTER_ATTRIBUTE_CONTEXT)
                *(CUcontext *)data[i] = &primary_contexts[card];
            else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
                *(int *)data[i] = card;
            else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
                *(CUdeviceptr *)data[i] = (uintptr_t)region.start;
            else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
                *(size_t *)data[i] = region.size;
        }
    }
    return outcome(__func__);
}

static size_t padded(size_t size, size_t step) {
    return (size + step - 1) / step * step;
}

/* It ends at pages that cannot be touched, so a kernel that goes past it crashes. */
EXPORTED CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    RETURN_IF_FAILED(unsafe_outcome_in(current(), __func__));
    if (bytesize > free_bytes())
        return CUDA_ERROR_OUT_OF_MEMORY;
    const size_t usable = padded(bytesize, GUARD_BYTES);
    uint8_t *pages =
        mmap(NULL, usable + GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    uint8_t *start = pages + usable - padded(bytesize, ALIGNMENT);
    replace_region(NULL, (struct region){.start = start, .size = bytesize});
    *dptr = (uintptr_t)start;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuMemFree(CUdeviceptr dptr) {
    RETURN_IF_FAILED(unsafe_outcome_in(current(), __func__));
    const struct region region = replace_region(pointer_to(dptr), (struct region){0});
    const size_t usable = padded(region.size, GUARD_BYTES);
    munmap(region.start + padded(region.size, ALIGNMENT) - usable, usable + GUARD_BYTES);
    return CUDA_SUCCESS;
}

/* ---- Virtual memory: a range is reserved whole, and its start is mapped once. */

EXPORTED CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment,
                                      CUdeviceptr addr, unsigned long long flags) {
    return cuMemAlloc(ptr, size);
}

EXPORTED CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
    return cuMemFree(ptr);
}

EXPORTED CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                              const CUmemAllocationProp *prop, unsigned long long flags) {
    return outcome(__func__);
}

EXPORTED CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    return outcome(__func__);
}

EXPORTED CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset,
                           CUmemGenericAllocationHandle handle, unsigned long long flags) {
    struct region region = region_around(current(), pointer_to(ptr), false);
    region.unmapped = region.size - size;
    replace_region(region.start, region);
    return outcome(__func__);
}

EXPORTED CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) {
    return outcome(__func__);
}

EXPORTED CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc,
                                 size_t count) {
    return outcome(__func__);
}

/* ---- Pinning */

EXPORTED CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    if (getenv("STANDIN_NO_PINNING"))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (region_around(current(), p, true).start)
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    replace_region(NULL, (struct region){.start = p, .size = bytesize, .is_pinned = true});
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuMemHostUnregister(void *p) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    replace_region(p, (struct region){0});
    return CUDA_SUCCESS;
}
