#include "encode/fse_pairs.h"

void fse_build_pairs(struct fse_pair_encoder *pairs, const struct fse_encoder *encoder,
                     const struct fse_distribution *distribution, unsigned second_symbol) {
    const size_t size = (size_t)1 << encoder->accuracy_log;
    pairs->second_symbol = second_symbol;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        const struct fse_step *step = &encoder->step[s];
        if (distribution->probability[s])
            pairs->step[s] = (struct fse_pair_step){
                step->bits_delta, pairs->seconds + (step->next_state - encoder->next_states)};
    }
    for (size_t cell = size; cell < 2 * size; cell++)
        pairs->seconds[cell] = fse_look_ahead(encoder, encoder->next_states[cell], second_symbol);
}
