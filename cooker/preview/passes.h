// The passes that draw a scene onto a film.
#pragma once

#include "preview/camera.h"
#include "preview/film.h"
#include "preview/lighting.h"

namespace kiln::preview {

/// The depth of a pixel that shows no surface, and the length of a ray without an end.
constexpr float endless = 1e30F;

/// A share of light that is too small to change an 8-bit pixel.
constexpr float invisibleShare = 0.004F;

/// The grey behind images, and behind views of data.
constexpr float dataBackground = 0.015F;

/// One scene, seen from one place.
struct Shot {
    const Scene* scene;
    const Surfaces* surfaces;
    const Environment* environment;
    Camera camera;
};

/// Draws the sky, the ground and the meshes. Returns the depth of the nearest opaque surface in each pixel.
Grid<float> drawSurfaces(const Shot& shot, Film& film);

/// Marches through volumes, and brings the depths forward to where they get thick.
void drawClouds(const Shot& shot, Grid<float>& depths, Film& film);

/// Draws sprites, streaks and ribbons from far to near, fading where they near a surface.
void drawStrokes(const Shot& shot, const Grid<float>& depths, Film& film);

/// Draws images side by side, over a checkerboard that shows their alpha.
void drawPictures(std::span<const TexturePtr> pictures, Film& film);

}  // namespace kiln::preview
