/* The sequential model: what an operation does to memory, and what it fetches. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "program.h"

bool call_fetches(enum call call);

/* Applies the operation to the target's slots, and returns the packed elements that were there. */
const uint8_t *model_transfer(const struct transfer *transfer, uint8_t *slots);

/* Adds one to each 64-bit word. */
void model_increment(void *words, int size);

/* Equal operations that race fetch the same values of each element in any order, only not to the same origins. So the
 * sum of this digest over all of them is known. */
uint64_t model_race_digest(const struct transfer *transfer, const uint8_t *fetched);

#endif
