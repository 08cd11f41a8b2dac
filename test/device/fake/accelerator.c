/* An accelerator for the tests: a component of Open MPI 5.0 and later. For 4.1 it is a library to preload, with the
 * function by which a CUDA-aware build tells device memory. */
#include "ompi_config.h"

#include "device.h"

#include <mpi.h>

#if OMPI_MAJOR_VERSION < 5

bool opal_cuda_check_bufs(const char *one, const char *other)
{
    return is_device(one) || is_device(other);
}

#else

#include "opal/constants.h"
#include "opal/mca/accelerator/accelerator.h"

#include <string.h>

static int check_address(const void *address, int *device, uint64_t *flags)
{
    *device = is_device(address) ? 0 : MCA_ACCELERATOR_NO_DEVICE_ID;
    *flags = 0;
    return is_device(address);
}

/* As a real device may, it takes the caller's word for the direction. */
static int copy(int to_device, int from_device, void *to, const void *from, size_t size,
                opal_accelerator_transfer_type_t kind)
{
    const bool source = kind == MCA_ACCELERATOR_TRANSFER_DTOH || kind == MCA_ACCELERATOR_TRANSFER_DTOD;
    const bool destination = kind == MCA_ACCELERATOR_TRANSFER_HTOD || kind == MCA_ACCELERATOR_TRANSFER_DTOD;

    (void)to_device, (void)from_device;
    if (kind != MCA_ACCELERATOR_TRANSFER_UNSPEC && (source != is_device(from) || destination != is_device(to)))
        return OPAL_ERR_BAD_PARAM;
    memmove(bytes_of(to), bytes_of(from), size);
    return OPAL_SUCCESS;
}

/* Open MPI's two-sided layer makes streams and events and registers its buffers, but the tests send no device memory
 * through it. The arguments differ between versions, and none is needed. */
static int succeed(void)
{
    return OPAL_SUCCESS;
}

typedef opal_object_t handle;
static OBJ_CLASS_INSTANCE(handle, opal_object_t, NULL, NULL);

static int make_object(int device, handle **object)
{
    (void)device;
    *object = OBJ_NEW(handle);
    return OPAL_SUCCESS;
}

#define AS(member, function) .member = (__typeof__(opal_accelerator.member))(void (*)(void))(function)

static opal_accelerator_base_module_t *start(void)
{
    static opal_accelerator_base_module_t module = {.check_addr = check_address,
                                                    .mem_copy = copy,
                                                    .mem_move = copy,
                                                    AS(create_stream, make_object),
                                                    AS(create_event, make_object),
                                                    AS(host_register, succeed),
                                                    AS(host_unregister, succeed)};
    return &module;
}

static void stop(opal_accelerator_base_module_t *module)
{
    (void)module;
}

opal_accelerator_base_component_t mca_accelerator_fake_component = {
    .base_version = {OPAL_ACCELERATOR_BASE_VERSION_1_0_0, .mca_component_name = "fake",
                     MCA_BASE_MAKE_VERSION(component, OPAL_MAJOR_VERSION, OPAL_MINOR_VERSION, OPAL_RELEASE_VERSION)},
    .accelerator_init = start,
    .accelerator_finalize = stop};

#endif
