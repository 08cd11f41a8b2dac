/* The accelerator framework of Open MPI 5.0 and later, and the CUDA support of 4.1. */
#include "base/accelerator.h"

#include "base/report.h"

#if EXT_SERVES_DEVICES

#include "opal/mca/accelerator/base/base.h"

void ext_accelerator_start(void)
{
    const char *name = opal_accelerator_base_selected_component.base_version.mca_component_name;
    ext.accelerated = name[0] && strcmp(name, "null") != 0;
}

/* Asking also gives a thread the device's context, if it has none. */
static bool find_device(const void *address, int *device)
{
    uint64_t flags;
    *device = MCA_ACCELERATOR_NO_DEVICE_ID;
    return opal_accelerator.check_addr(address, device, &flags) > 0;
}

bool ext_accelerator_owns(const void *address)
{
    int device;
    return find_device(address, &device);
}

int ext_check_device(int class, const char *call)
{
    (void)class, (void)call;
    return MPI_SUCCESS;
}

void ext_device_copy(void *to, const void *from, size_t bytes)
{
    static const opal_accelerator_transfer_type_t kinds[2][2] = {
        {MCA_ACCELERATOR_TRANSFER_HTOH, MCA_ACCELERATOR_TRANSFER_HTOD},
        {MCA_ACCELERATOR_TRANSFER_DTOH, MCA_ACCELERATOR_TRANSFER_DTOD}};
    int to_device, from_device;
    const bool source = find_device(from, &from_device), destination = find_device(to, &to_device);

    if (!source && !destination)
        memmove(to, from, bytes);
    else if (opal_accelerator.mem_copy(to_device, from_device, to, from, bytes, kinds[source][destination]))
        ext_fatal("the accelerator cannot copy %zu bytes from %p to %p", bytes, from, to);
}

#else

#include "opal/runtime/opal_params.h"

/* Only a library that was built for CUDA has it. */
bool opal_cuda_check_bufs(char *one, char *other) __attribute__((weak));

void ext_accelerator_start(void)
{
    ext.accelerated = opal_cuda_check_bufs && (opal_cuda_support || !opal_built_with_cuda_support);
}

bool ext_accelerator_owns(const void *address)
{
    return opal_cuda_check_bufs((char *)address, NULL);
}

int ext_check_device(int class, const char *call)
{
    return EXT_ERROR(class, "%s: the memory is on a device, which ext can serve only in Open MPI 5.0 and later", call);
}

void ext_device_copy(void *to, const void *from, size_t bytes)
{
    memmove(to, from, bytes); /* device memory has been refused */
}

#endif
