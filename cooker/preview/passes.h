#pragma once

#include "preview/camera.h"
#include "preview/film.h"
#include "preview/lighting.h"

namespace kiln::preview {

constexpr float endless = 1e30F;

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
