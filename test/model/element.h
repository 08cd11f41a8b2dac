/* The predefined datatypes and operations that programs use, and the model's own arithmetic on them. */
#ifndef MODEL_ELEMENT_H
#define MODEL_ELEMENT_H

#include <mpi.h>

#include "random.h"

enum op {
    OP_SUM,
    OP_PROD,
    OP_MIN,
    OP_MAX,
    OP_BAND,
    OP_BOR,
    OP_BXOR,
    OP_LAND,
    OP_LOR,
    OP_LXOR,
    OP_MINLOC,
    OP_MAXLOC,
    OP_REPLACE,
    OP_NO_OP,
    OP_CSWAP,
    OPS
};

enum family { FAMILY_BYTE, FAMILY_UNSIGNED, FAMILY_SIGNED, FAMILY_FLOAT, FAMILY_PAIR };

struct element {
    const char *name;
    MPI_Datatype type;
    enum family family;
    int extent;
    int width; /* of the value; a pair's index is an int at offset 4, and what lies between is padding */
};

enum { ELEMENTS = 13, MAX_EXTENT = 8 };

extern const struct element elements[ELEMENTS]; /* the first is MPI_BYTE */
extern const char *const op_names[OPS];         /* as which_accumulate_ops spells them */

MPI_Op op_handle(enum op op);

/* Fills `size` bytes with random elements; signed and floating ones are small whole numbers. */
void element_fill(const struct element *element, struct random *random, uint8_t *bytes, size_t size);

/* The operations that MPI allows on these elements and whose results are exact in any order. */
unsigned element_ops(const struct element *element, const uint8_t *bytes, int count);

/* Copies elements, leaving padding alone. */
void element_copy(const struct element *element, uint8_t *to, const uint8_t *from, int count);

/* target = target op operand, for any operation but OP_CSWAP. */
void element_reduce(const struct element *element, enum op op, uint8_t *target, const uint8_t *operand, int count);

#endif
