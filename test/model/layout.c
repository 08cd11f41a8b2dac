/* Where the elements of a buffer lie: as an MPI datatype, and as plain arithmetic for the model. */
#include "layout.h"

#include "scratch.h"

const char *const shape_names[SHAPES] = {"predefined", "contiguous",    "vector",  "resized", "subarray",
                                         "backwards",  "indexed_block", "indexed", "struct"};

struct run {
    int first;
    int length;
};

struct layout layout_predefined(int element, int count)
{
    return (struct layout){.element = element, .shape = SHAPE_PREDEFINED, .count = count, .block = 1, .stride = 1};
}

struct layout layout_random(struct random *random, int element, int count, int room)
{
    struct layout layout = layout_predefined(element, count);
    if (one_in(random, 2))
        return layout;
    layout.shape = count ? between(random, SHAPE_CONTIGUOUS, SHAPES - 1) : SHAPE_CONTIGUOUS;
    layout.block = between(random, 1, one_in(random, 2) ? 8 : count);
    while (count % layout.block)
        layout.block--;
    layout.stride = layout.block;
    if (layout.shape != SHAPE_CONTIGUOUS) {
        const int widest = room / (count / layout.block);
        const int wanted = layout.block + between(random, 1, 7);
        layout.stride = wanted < widest ? wanted : widest;
    }
    /* Open MPI's datatype engine takes a stride of -1 byte to mean none given, and builds a type that runs forwards. */
    if (layout.shape == SHAPE_BACKWARDS && layout.stride * elements[element].extent == 1)
        layout.shape = SHAPE_VECTOR;
    return layout;
}

static int runs(const struct layout *layout)
{
    return layout->count / layout->block;
}

static struct run run_at(const struct layout *layout, int i)
{
    const int n = runs(layout);
    const int slack = layout->stride - layout->block;
    switch (layout->shape) {
    case SHAPE_SUBARRAY:
        return (struct run){i * layout->stride + slack, layout->block};
    case SHAPE_BACKWARDS:
        return (struct run){(n - 1 - i) * layout->stride, layout->block};
    case SHAPE_INDEXED_BLOCK: /* starts in the middle, with uneven gaps */
        return (struct run){(i + n / 2) % n * layout->stride + (int)(mix(i) % (slack + 1)), layout->block};
    case SHAPE_INDEXED:
    case SHAPE_STRUCT: /* every second run takes an element from the next, which may be left empty */
        if (slack > 0 && (i | 1) < n)
            return (struct run){i * layout->stride, layout->block + (i % 2 ? -1 : 1)};
        break;
    default:
        break;
    }
    return (struct run){i * layout->stride, layout->block};
}

size_t layout_span(const struct layout *layout)
{
    return (size_t)runs(layout) * layout->stride * elements[layout->element].extent;
}

size_t layout_size(const struct layout *layout)
{
    return (size_t)layout->count * elements[layout->element].extent;
}

static void copy_runs(const struct layout *layout, uint8_t *to, const uint8_t *from, bool packing)
{
    const struct element *element = &elements[layout->element];
    if (layout->shape == SHAPE_PREDEFINED) {
        element_copy(element, to, from, layout->count);
        return;
    }
    size_t packed = 0;
    for (int i = 0; i < runs(layout); i++) {
        const struct run run = run_at(layout, i);
        const size_t slot = (size_t)run.first * element->extent;
        element_copy(element, to + (packing ? packed : slot), from + (packing ? slot : packed), run.length);
        packed += (size_t)run.length * element->extent;
    }
}

void layout_pack(const struct layout *layout, uint8_t *packed, const uint8_t *slots)
{
    copy_runs(layout, packed, slots, true);
}

void layout_unpack(const struct layout *layout, uint8_t *slots, const uint8_t *packed)
{
    copy_runs(layout, slots, packed, false);
}

static MPI_Datatype listed_type(const struct layout *layout)
{
    const struct element *element = &elements[layout->element];
    const int n = runs(layout);
    int *firsts = scratch(n * sizeof(int));
    int *lengths = scratch(n * sizeof(int));
    MPI_Aint *offsets = scratch(n * sizeof(MPI_Aint));
    MPI_Datatype *types = scratch(n * sizeof(MPI_Datatype));
    for (int i = 0; i < n; i++) {
        const struct run run = run_at(layout, i);
        firsts[i] = run.first;
        lengths[i] = run.length;
        offsets[i] = (MPI_Aint)run.first * element->extent;
        types[i] = element->type;
    }
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (layout->shape == SHAPE_INDEXED_BLOCK)
        MPI_Type_create_indexed_block(n, layout->block, firsts, element->type, &type);
    else if (layout->shape == SHAPE_INDEXED)
        MPI_Type_indexed(n, lengths, firsts, element->type, &type);
    else
        MPI_Type_create_struct(n, lengths, offsets, types, &type);
    return type;
}

MPI_Datatype layout_datatype(const struct layout *layout, int *count)
{
    const struct element *element = &elements[layout->element];
    const MPI_Aint slot = (MPI_Aint)layout->stride * element->extent;
    const int n = runs(layout);
    MPI_Aint shift = layout->shift;
    MPI_Datatype type = element->type;
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    *count = 1;
    switch (layout->shape) {
    case SHAPE_PREDEFINED:
        *count = layout->count;
        break;
    case SHAPE_CONTIGUOUS:
        MPI_Type_contiguous(layout->block, element->type, &type);
        *count = n;
        break;
    case SHAPE_VECTOR:
        MPI_Type_vector(n, layout->block, layout->stride, element->type, &type);
        break;
    case SHAPE_RESIZED:
        MPI_Type_contiguous(layout->block, element->type, &inner);
        MPI_Type_create_resized(inner, 0, slot, &type);
        MPI_Type_free(&inner);
        *count = n;
        break;
    case SHAPE_SUBARRAY:
        MPI_Type_create_subarray(2, (int[]){n, layout->stride}, (int[]){n, layout->block},
                                 (int[]){0, layout->stride - layout->block}, MPI_ORDER_C, element->type, &type);
        break;
    case SHAPE_BACKWARDS:
        MPI_Type_create_hvector(n, layout->block, -slot, element->type, &type);
        shift += (n - 1) * slot;
        break;
    default:
        type = listed_type(layout);
    }
    if (shift) {
        inner = type;
        MPI_Type_create_hindexed(1, count, &shift, inner, &type);
        *count = 1;
        if (inner != element->type)
            MPI_Type_free(&inner);
    }
    if (type != element->type)
        MPI_Type_commit(&type);
    return type;
}
