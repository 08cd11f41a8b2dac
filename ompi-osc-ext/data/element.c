/* How each predefined datatype is stored. Open MPI's own table of arithmetic is not to be trusted with that: it takes
 * MPI_REAL16 for a long double, MPI_OFFSET for unsigned, and most sizes of LOGICAL for C integers. */
#include "data/element.h"

#include "base/util.h"

#include <limits.h>

ext_element ext_elements[256];

/* The types whose format Open MPI's flags don't tell. Characters and bytes count as integers, because Open MPI allows
 * arithmetic on them and programs rely on that. */
static const struct {
    const ompi_datatype_t *type;
    enum ext_format format;
} special[] = {
    {MPI_BYTE, EXT_UNSIGNED},
    {MPI_CHARACTER, EXT_UNSIGNED},
    {MPI_CHAR, CHAR_MIN < 0 ? EXT_SIGNED : EXT_UNSIGNED},
    {MPI_WCHAR, EXT_OPAQUE},
    {MPI_UNSIGNED_CHAR, EXT_UNSIGNED},
    {MPI_UNSIGNED_SHORT, EXT_UNSIGNED},
    {MPI_UNSIGNED, EXT_UNSIGNED},
    {MPI_UNSIGNED_LONG, EXT_UNSIGNED},
    {MPI_UNSIGNED_LONG_LONG, EXT_UNSIGNED},
    {MPI_UINT8_T, EXT_UNSIGNED},
    {MPI_UINT16_T, EXT_UNSIGNED},
    {MPI_UINT32_T, EXT_UNSIGNED},
    {MPI_UINT64_T, EXT_UNSIGNED},
    {MPI_C_BOOL, EXT_BOOL},
    {MPI_CXX_BOOL, EXT_BOOL},
    {MPI_SHORT_INT, EXT_INTEGER_AND_INT},
    {MPI_2INT, EXT_INTEGER_AND_INT},
    {MPI_LONG_INT, EXT_INTEGER_AND_INT},
    {MPI_FLOAT_INT, EXT_REAL_AND_INT},
    {MPI_DOUBLE_INT, EXT_REAL_AND_INT},
    {MPI_LONG_DOUBLE_INT, EXT_REAL_AND_INT},
    {MPI_2INTEGER, EXT_TWO_INTEGERS},
    {MPI_2REAL, EXT_TWO_REALS},
    {MPI_2DOUBLE_PRECISION, EXT_TWO_REALS},
};

static enum ext_format format_of(const ompi_datatype_t *type)
{
    const opal_datatype_t *stored = &type->super;
    const bool fortran = (stored->flags & OMPI_DATATYPE_FLAG_DATA_LANGUAGE) == OMPI_DATATYPE_FLAG_DATA_FORTRAN;

    for (size_t i = 0; i < EXT_LENGTH(special); i++)
        if (special[i].type == type)
            return special[i].format;
    if (!(stored->flags & OPAL_DATATYPE_FLAG_PREDEFINED)) /* a pair of complex numbers */
        return EXT_OPAQUE;
    switch (stored->flags & OMPI_DATATYPE_FLAG_DATA_TYPE) {
    case OMPI_DATATYPE_FLAG_DATA_INT:
        return EXT_SIGNED;
    case OMPI_DATATYPE_FLAG_DATA_FLOAT:
        return fortran && stored->size == 16 ? EXT_QUAD : EXT_REAL;
    case OMPI_DATATYPE_FLAG_DATA_COMPLEX:
        return fortran && stored->size == 32 ? EXT_QUAD_COMPLEX : EXT_COMPLEX;
    default:
        if (!fortran)
            return EXT_OPAQUE;
        return stored->size == OMPI_SIZEOF_FORTRAN_LOGICAL ? EXT_LOGICAL : EXT_SIZED_LOGICAL;
    }
}

static ext_element describe(const ompi_datatype_t *type)
{
    const enum ext_format format = format_of(type);
    ext_element element = {.kernels = ext_kernels_for(format, type->super.size),
                           .ops = 1U << EXT_REPLACE | 1U << EXT_NO_OP,
                           .size = (uint8_t)type->super.size,
                           .extent = (uint8_t)(type->super.ub - type->super.lb),
                           .is_double = format == EXT_REAL && type->super.size == sizeof(double),
                           .is_integer = format == EXT_SIGNED || format == EXT_UNSIGNED};

    for (unsigned op = EXT_MAX; op <= EXT_MINLOC; op++)
        if (element.kernels[op])
            element.ops |= 1U << op;
    /* It compares bytes, which is right for just the types that MPI allows it: they have no padding, and no value with
     * two forms such as a real's zero. */
    if (element.size == 1 || element.is_integer || format == EXT_BOOL || format == EXT_LOGICAL ||
        format == EXT_SIZED_LOGICAL)
        element.ops |= 1U << EXT_CSWAP;
    return element;
}

/* The others that count as predefined come from MPI_Type_create_f90_*, and remember that call's arguments. */
static bool is_named(const ompi_datatype_t *type)
{
    return ompi_datatype_is_predefined(type) && !type->args;
}

void ext_elements_start(void)
{
    for (int handle = 0; handle < (int)EXT_LENGTH(ext_elements); handle++) {
        const ompi_datatype_t *type = opal_pointer_array_get_item(&ompi_datatype_f_to_c_table, handle);
        if (type && is_named(type) && type->super.size && type->super.ub <= EXT_LARGEST_ELEMENT &&
            !ext_elements[handle].ops)
            ext_elements[handle] = describe(type);
    }
}

/* Open MPI copies such a type from the C type that has enough digits. For the smallest integer it takes MPI_BYTE. */
static const ompi_datatype_t *named_twin(const ompi_datatype_t *type)
{
    static const ompi_datatype_t *const twins[] = {
        MPI_INT8_T,   MPI_INT16_T,     MPI_INT32_T,         MPI_INT64_T,          MPI_FLOAT,
        MPI_DOUBLE,   MPI_LONG_DOUBLE, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX,
#ifdef MPI_REAL2
        MPI_REAL2,
#endif
#ifdef MPI_COMPLEX4
        MPI_COMPLEX4,
#endif
    };

    for (size_t i = 0; i < EXT_LENGTH(twins); i++)
        if (twins[i]->super.size == type->super.size &&
            !((twins[i]->super.flags ^ type->super.flags) & OMPI_DATATYPE_FLAG_DATA_TYPE))
            return twins[i];
    return MPI_DATATYPE_NULL;
}

uint8_t ext_element_of(const ompi_datatype_t *type)
{
    return ext_element_of_basic(is_named(type) ? type : named_twin(type));
}
