// The settings and the drawing that `preview`, `watch` and the reports of a sweep share.
#pragma once

#include "preview/preview.h"
#include "session/call.h"

namespace kiln::session {

enum class PictureSubject : std::uint8_t { Outputs, Node };

/// Each setting comes from `given`, or else from the first of the graphs whose `preview` block has it.
/// Throws InputError.
preview::Settings pictureSettings(const OptionTexts& given, std::span<const graphs::GraphPtr> shownGraphs,
                                  PictureSubject subject = PictureSubject::Outputs);

/// Draws cooked assets together, and writes the file whole or not at all.
void writePicture(std::span<const CookedAsset> assets, const preview::Settings& settings, preview::Form form,
                  const std::filesystem::path& file, Call& call);

}  // namespace kiln::session
