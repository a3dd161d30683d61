// Hashes and noise for vectors of any width. Highway includes this file once for each target.
#if defined(KILN_NOISE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_NOISE_INL
#undef KILN_NOISE_INL
#else
#define KILN_NOISE_INL
#endif

#include "math/portable-inl.h"
#include "math/random.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

/// Computes the scalar `mixHash` in each lane.
HWY_INLINE Words mixHash(Words state, Words word) {
    Words mixed = hn::Xor(state, word * splatWord(hashWordMultiplier)) + splatWord(hashOffset);
    mixed = hn::Xor(mixed, hn::ShiftRight<16>(mixed)) * splatWord(hashFirstMultiplier);
    mixed = hn::Xor(mixed, hn::ShiftRight<15>(mixed)) * splatWord(hashSecondMultiplier);
    return hn::Xor(mixed, hn::ShiftRight<15>(mixed));
}

/// Turns a float into a word to hash. A whole number becomes the equal int, NaN becomes 0, and others keep their bits.
HWY_INLINE Words identify(Floats x) {
    const Ints whole = toInts(x);
    const auto isWhole = toFloats(whole) == x;
    const Floats number = hn::IfThenElseZero(isNotNan(x), x);
    return asWords(hn::IfThenElse(isWhole, asFloats(whole), number));
}

// A lattice plane's hash is its number times its axis's multiplier. A corner's hash combines those of its planes.
constexpr std::uint32_t planeMultiplierX = 0x8DA6B343;
constexpr std::uint32_t planeMultiplierY = 0xD8163841;
constexpr std::uint32_t planeMultiplierZ = 0xCB1AB31F;
constexpr std::uint32_t cornerMultiplier = 0x27D4EB2D;

constexpr std::int32_t maxOctaves = 24;

/// One coordinate of a point, between two planes of the noise lattice.
struct NoiseAxis {
    Words lowHash;
    Words highHash;
    Floats fromLow;
    Floats fromHigh;
    Floats highWeight;
};

HWY_INLINE NoiseAxis axisBetweenPlanes(Floats fromLow, Words lowHash, Words highHash) {
    // The weight follows Perlin's fade curve, 6t^5 - 15t^4 + 10t^3.
    const Floats fade = fromLow * fromLow * fromLow * polynomial(fromLow, 6.0F, -15.0F, 10.0F);
    return {.lowHash = lowHash,
            .highHash = highHash,
            .fromLow = fromLow,
            .fromHigh = fromLow - splat(1),
            .highWeight = fade};
}

/// Replaces a coordinate that might not fit into an int by 0. A float that large has no fraction, so its noise would
/// not vary anyway.
HWY_INLINE Floats withinInt(Floats x) { return hn::IfThenElseZero(hn::Abs(x) < splat(0x1p30F), x); }

/// Places a coordinate on an endless lattice.
HWY_INLINE NoiseAxis endlessAxis(Floats coordinate, std::uint32_t multiplier) {
    const Floats x = withinInt(coordinate);
    const Floats cell = hn::Floor(x);
    const Words lowHash = asWords(hn::ConvertTo(IntTag(), cell)) * splatWord(multiplier);
    const Words highHash = lowHash + splatWord(multiplier);
    return axisBetweenPlanes(x - cell, lowHash, highHash);
}

/// Returns the number of a cell modulo `period`. A period of 0 leaves it as it is.
HWY_INLINE Words wrappedCell(Floats cell, Floats period) {
    const Floats wrapped = cell - period * floored(quotient(cell, period));
    return asWords(toInts(wrapped));
}

/// Places a coordinate on a lattice that repeats after `period` cells.
HWY_INLINE NoiseAxis tiledAxis(Floats coordinate, Floats period, std::uint32_t multiplier) {
    const Floats x = withinInt(coordinate);
    const Floats cell = floored(x);
    const Words lowHash = wrappedCell(cell, period) * splatWord(multiplier);
    const Words highHash = wrappedCell(cell + splat(1), period) * splatWord(multiplier);
    return axisBetweenPlanes(x - cell, lowHash, highHash);
}

HWY_INLINE Floats blendAlong(const NoiseAxis& axis, Floats low, Floats high) {
    return low + (high - low) * axis.highWeight;
}

// These multiply a corner's gradient by the offset from that corner. The gradient's components are bytes of the
// corner's hash, read as signed fractions of 2^31.
HWY_INLINE Floats dotGradient(Words corner, Floats x, Floats y) {
    const Ints hash = asInts(corner * splatWord(cornerMultiplier));
    const Floats gradientX = toFloats(hash);
    const Floats gradientY = toFloats(hn::ShiftLeft<8>(hash));
    return gradientX * x + gradientY * y;
}

HWY_INLINE Floats dotGradient(Words corner, Floats x, Floats y, Floats z) {
    const Ints hash = asInts(corner * splatWord(cornerMultiplier));
    const Floats gradientX = toFloats(hash);
    const Floats gradientY = toFloats(hn::ShiftLeft<8>(hash));
    const Floats gradientZ = toFloats(hn::ShiftLeft<16>(hash));
    return gradientX * x + gradientY * y + gradientZ * z;
}

/// Brings a blend of gradients from units of 2^-31 into [-1, 1].
HWY_INLINE Floats normalizedNoise(Floats blended, float gain) {
    const Floats scaled = blended * splat(gain * 0x1p-31F);
    return hn::Min(hn::Max(scaled, splat(-1)), splat(1));
}

/// Blends the two corners of a square's edge along X.
HWY_INLINE Floats blendSquareEdge(const NoiseAxis& x, Words edgeHash, Floats offsetY) {
    const Floats low = dotGradient(hn::Xor(x.lowHash, edgeHash), x.fromLow, offsetY);
    const Floats high = dotGradient(hn::Xor(x.highHash, edgeHash), x.fromHigh, offsetY);
    return blendAlong(x, low, high);
}

HWY_INLINE Floats gradientNoise(const NoiseAxis& x, const NoiseAxis& y, Words seed) {
    constexpr float gain = 1.5F;
    const Floats low = blendSquareEdge(x, hn::Xor(y.lowHash, seed), y.fromLow);
    const Floats high = blendSquareEdge(x, hn::Xor(y.highHash, seed), y.fromHigh);
    return normalizedNoise(blendAlong(y, low, high), gain);
}

/// Blends the two corners of a cube's edge along X.
HWY_INLINE Floats blendCubeEdge(const NoiseAxis& x, Words edgeHash, Floats offsetY, Floats offsetZ) {
    const Floats low = dotGradient(hn::Xor(x.lowHash, edgeHash), x.fromLow, offsetY, offsetZ);
    const Floats high = dotGradient(hn::Xor(x.highHash, edgeHash), x.fromHigh, offsetY, offsetZ);
    return blendAlong(x, low, high);
}

/// Blends the four corners of a cube's face in XY.
HWY_INLINE Floats blendCubeFace(const NoiseAxis& x, const NoiseAxis& y, Words faceHash, Floats offsetZ) {
    const Floats low = blendCubeEdge(x, hn::Xor(y.lowHash, faceHash), y.fromLow, offsetZ);
    const Floats high = blendCubeEdge(x, hn::Xor(y.highHash, faceHash), y.fromHigh, offsetZ);
    return blendAlong(y, low, high);
}

HWY_INLINE Floats gradientNoise(const NoiseAxis& x, const NoiseAxis& y, const NoiseAxis& z, Words seed) {
    constexpr float gain = 1.4F;
    const Floats low = blendCubeFace(x, y, hn::Xor(z.lowHash, seed), z.fromLow);
    const Floats high = blendCubeFace(x, y, hn::Xor(z.highHash, seed), z.fromHigh);
    return normalizedNoise(blendAlong(z, low, high), gain);
}

/// Sums `octave(frequency)` over doubling frequencies and halving amplitudes. Each lane has its own number of octaves.
template <class Octave>
HWY_INLINE Floats fractal(const Octave& octave, Ints octaves) {
    const std::int32_t mostInAnyLane = hn::GetLane(hn::MaxOfLanes(IntTag(), octaves));
    const std::int32_t count = HWY_MIN(mostInAnyLane, maxOctaves);

    Floats sum = splat(0);
    float frequency = 1;
    float amplitude = 1;
    for (std::int32_t index = 0; index < count; ++index) {
        const auto isWanted = hn::RebindMask(FloatTag(), splatInt(index) < octaves);
        const Floats term = octave(splat(frequency)) * splat(amplitude);
        sum = sum + hn::IfThenElseZero(isWanted, term);
        frequency *= 2;
        amplitude /= 2;
    }
    return sum;
}

struct Octave2d {
    Floats x;
    Floats y;
    Words seed;

    HWY_INLINE Floats operator()(Floats frequency) const {
        const NoiseAxis axisX = endlessAxis(x * frequency, planeMultiplierX);
        const NoiseAxis axisY = endlessAxis(y * frequency, planeMultiplierY);
        return gradientNoise(axisX, axisY, seed);
    }
};

struct Octave3d {
    Floats x;
    Floats y;
    Floats z;
    Words seed;

    HWY_INLINE Floats operator()(Floats frequency) const {
        const NoiseAxis axisX = endlessAxis(x * frequency, planeMultiplierX);
        const NoiseAxis axisY = endlessAxis(y * frequency, planeMultiplierY);
        const NoiseAxis axisZ = endlessAxis(z * frequency, planeMultiplierZ);
        return gradientNoise(axisX, axisY, axisZ, seed);
    }
};

/// Folds another octave about zero, into billows or ridges.
template <class Octave>
struct FoldedOctave {
    Octave octave;
    bool ridged;

    HWY_INLINE Floats operator()(Floats frequency) const {
        const Floats billow = hn::Abs(octave(frequency));
        if (!ridged) {
            return billow;
        }
        const Floats ridge = splat(1) - billow;
        return ridge * ridge;
    }
};

/// Rounds the number of cells across a tile to a whole number of at least 1.
HWY_INLINE Floats wholeCellCount(Floats cells) {
    const Floats rounded = floored(withinInt(cells) + splat(0.5F));
    return larger(rounded, splat(1));
}

/// An octave that repeats with each unit square of (u, v).
struct TiledOctave {
    Floats u;
    Floats v;
    Floats cellsU;
    Floats cellsV;
    Words seed;

    HWY_INLINE Floats operator()(Floats frequency) const {
        const Floats periodU = wholeCellCount(cellsU) * frequency;
        const Floats periodV = wholeCellCount(cellsV) * frequency;
        const NoiseAxis axisU = tiledAxis(u * periodU, periodU, planeMultiplierX);
        const NoiseAxis axisV = tiledAxis(v * periodV, periodV, planeMultiplierY);
        return gradientNoise(axisU, axisV, seed);
    }
};

/// Cellular noise puts one random site into each cell of the lattice, and measures the distances to those sites.
struct CellularNoise {
    Floats nearestDistance;
    Floats secondDistance;
    Floats cellNumber;  ///< A random number in [0, 1) that belongs to the nearest site.
};

/// The two nearest sites that a search has seen so far.
struct NearestSites {
    Floats nearestSquared;
    Floats secondSquared;
    Floats nearestHash;  ///< The hash's bits are held as a float, so that a comparison of floats can select them.

    HWY_INLINE void add(Floats squaredDistance, Words hash) {
        nearestHash = hn::IfThenElse(squaredDistance < nearestSquared, asFloats(hash), nearestHash);
        secondSquared = smaller(larger(squaredDistance, nearestSquared), secondSquared);
        nearestSquared = smaller(squaredDistance, nearestSquared);
    }
};

/// Reads the low ten bits of a hash as a fraction in [0, 1).
HWY_INLINE Floats tenBitFraction(Words hash) {
    const Ints bits = asInts(hn::And(hash, splatWord(1023)));
    return toFloats(bits) * splat(1.0F / 1024);
}

/// The pattern repeats in X and Y after `period` cells, unless the period is 0. A flat pattern has all its sites in
/// the plane of the point.
HWY_INLINE CellularNoise cellular(Floats x, Floats y, Floats z, Floats period, Words seed, bool flat) {
    constexpr float farSquared = 9;
    NearestSites sites{
        .nearestSquared = splat(farSquared), .secondSquared = splat(farSquared), .nearestHash = splat(0)};

    const int reachZ = flat ? 0 : 1;
    for (int stepZ = -reachZ; stepZ <= reachZ; ++stepZ) {
        const Floats cellZ = floored(z) + splat(static_cast<float>(stepZ));
        const Words layerHash = mixHash(seed, asWords(toInts(cellZ)));

        for (int stepY = -1; stepY <= 1; ++stepY) {
            const Floats cellY = floored(y) + splat(static_cast<float>(stepY));
            const Words rowHash = mixHash(layerHash, wrappedCell(cellY, period));

            for (int stepX = -1; stepX <= 1; ++stepX) {
                const Floats cellX = floored(x) + splat(static_cast<float>(stepX));
                const Words hash = mixHash(rowHash, wrappedCell(cellX, period));

                const Floats toX = cellX - x + tenBitFraction(hash);
                const Floats toY = cellY - y + tenBitFraction(hn::ShiftRight<10>(hash));
                Floats toZ = splat(0);
                if (!flat) {
                    toZ = cellZ - z + tenBitFraction(hn::ShiftRight<20>(hash));
                }
                sites.add(toX * toX + toY * toY + toZ * toZ, hash);
            }
        }
    }

    const Words top24Bits = hn::ShiftRight<8>(mixHash(seed, asWords(sites.nearestHash)));
    return {.nearestDistance = hn::Sqrt(sites.nearestSquared),
            .secondDistance = hn::Sqrt(sites.secondSquared),
            .cellNumber = toFloats(asInts(top24Bits)) * splat(0x1p-24F)};
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
