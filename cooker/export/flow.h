#pragma once

#include "preview/film.h"

namespace kiln::exports {

/// How far what each pixel of `from` shows has moved in `to`, in pixels. It is judged from the pictures alone, so it
/// works for smoke as for anything else.
preview::Grid<vec2> opticalFlow(const formats::Pixels8& from, const formats::Pixels8& to);

}  // namespace kiln::exports
