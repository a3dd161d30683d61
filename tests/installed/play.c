#include <kiln/c_api.h>
#include <stdio.h>

static void countEnd(void* ends) { ++*(int*)ends; }

int main(int count, char** arguments) {
    kiln_library* library = NULL;
    kiln_generator* generator = NULL;
    kiln_param speed = {"speed", NULL, {2}, 1};
    int ends = 0;
    const kiln_generator_options options = {.user = &ends, .on_finished = countEnd};
    if (count < 2 || kiln_library_open(arguments[1], &library) != KILN_OK ||
        kiln_generator_create(library, "drop", &speed, 1, &options, &generator) != KILN_OK) {
        puts(kiln_last_error());
        return 1;
    }
    kiln_library_free(library);

    const kiln_output* output = NULL;
    const kiln_frame* frame = NULL;
    kiln_generator_update(generator, 0.5);
    if (!kiln_generator_layer(generator, 0, &output, &frame)) {
        return 1;
    }
    const kiln_output_info info = kiln_output_describe(output);
    const float* position = kiln_table_column(kiln_frame_shape(frame, 0).instances, "position").data;
    printf("`%s` has %u frames, is at y = %.2f after %.2f s, ", info.name, info.frames, position[1],
           kiln_generator_time(generator));
    kiln_generator_update(generator, 5);
    printf("and has ended %s\n", ends == 1 ? "once" : "never");

    kiln_asset* asset = NULL;
    kiln_hold* hold = NULL;
    if (kiln_generator_find_asset(generator, &asset) != KILN_OK ||
        kiln_asset_frame(asset, "fall", 2, 0, &frame, &hold) != KILN_BAD_ARGUMENT ||
        kiln_asset_frame(asset, "fall", 1, 0, &frame, &hold) != KILN_OK ||
        kiln_frame_shape(frame, 1).index_count != 36) {
        return 1;
    }
    kiln_hold_free(hold);
    kiln_asset_free(asset);

    speed.numbers[0] = 9;
    const kiln_status status = kiln_generator_set_params(generator, &speed, 1);
    puts(kiln_last_error());
    kiln_generator_free(generator);
    return status == KILN_NOT_FOUND ? 0 : 1;
}
