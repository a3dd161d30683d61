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

/// As the scalar `mixHash`.
HWY_INLINE Words mixHash(Words state, Words word) {
    Words mixed = hn::Xor(state, word * splatWord(hashSpread)) + splatWord(hashOffset);
    mixed = hn::Xor(mixed, hn::ShiftRight<16>(mixed)) * splatWord(hashFirst);
    mixed = hn::Xor(mixed, hn::ShiftRight<15>(mixed)) * splatWord(hashSecond);
    return hn::Xor(mixed, hn::ShiftRight<15>(mixed));
}

HWY_INLINE Words identify(Floats x) {
    const Ints whole = toInts(x);
    const Floats bits = hn::IfThenElseZero(x == x, x);
    return asWords(hn::IfThenElse(toFloats(whole) == x, asFloats(whole), bits));
}

constexpr std::uint32_t primeX = 0x8DA6B343;
constexpr std::uint32_t primeY = 0xD8163841;
constexpr std::uint32_t primeZ = 0xCB1AB31F;
constexpr std::uint32_t cornerMix = 0x27D4EB2D;
constexpr std::int32_t mostOctaves = 24;

/// A coordinate between two lattice planes.
struct Axis {
    Words low;
    Words high;
    Floats fromLow;
    Floats fromHigh;
    Floats weight;
};

HWY_INLINE Axis axisOf(Floats offset, Words low, Words high) {
    return {low, high, offset, offset - splat(1), offset * offset * offset * polynomial(offset, 6.0F, -15.0F, 10.0F)};
}

/// `x` must fit an int.
HWY_INLINE Axis latticeAxis(Floats x, std::uint32_t prime) {
    const Floats cell = hn::Floor(x);
    const Words low = asWords(hn::ConvertTo(IntTag(), cell)) * splatWord(prime);
    return axisOf(x - cell, low, low + splatWord(prime));
}

HWY_INLINE Floats wrapped(Floats cell, Floats period) { return cell - period * floored(quotient(cell, period)); }

HWY_INLINE Axis tiledAxis(Floats x, Floats period, std::uint32_t prime) {
    const Floats cell = floored(x);
    return axisOf(x - cell, asWords(toInts(wrapped(cell, period))) * splatWord(prime),
                  asWords(toInts(wrapped(cell + splat(1), period))) * splatWord(prime));
}

HWY_INLINE Floats blend(Floats from, Floats to, Floats weight) { return from + (to - from) * weight; }

// A gradient's components are bytes of the corner's hash, read as signed fractions of 2^31.
HWY_INLINE Floats slope(Words corner, Floats x, Floats y) {
    const Ints hash = asInts(corner * splatWord(cornerMix));
    return toFloats(hash) * x + toFloats(hn::ShiftLeft<8>(hash)) * y;
}

HWY_INLINE Floats slope(Words corner, Floats x, Floats y, Floats z) {
    const Ints hash = asInts(corner * splatWord(cornerMix));
    return toFloats(hash) * x + toFloats(hn::ShiftLeft<8>(hash)) * y + toFloats(hn::ShiftLeft<16>(hash)) * z;
}

HWY_INLINE Floats gradientNoise(const Axis& x, const Axis& y, Words seed) {
    const Words near = hn::Xor(y.low, seed);
    const Words far = hn::Xor(y.high, seed);
    const Floats sum = blend(blend(slope(hn::Xor(x.low, near), x.fromLow, y.fromLow),
                                   slope(hn::Xor(x.high, near), x.fromHigh, y.fromLow), x.weight),
                             blend(slope(hn::Xor(x.low, far), x.fromLow, y.fromHigh),
                                   slope(hn::Xor(x.high, far), x.fromHigh, y.fromHigh), x.weight),
                             y.weight);
    return hn::Min(hn::Max(sum * splat(1.5F * 0x1p-31F), splat(-1)), splat(1));
}

HWY_INLINE Floats alongX(const Axis& x, Words rest, Floats y, Floats z) {
    return blend(slope(hn::Xor(x.low, rest), x.fromLow, y, z), slope(hn::Xor(x.high, rest), x.fromHigh, y, z),
                 x.weight);
}

HWY_INLINE Floats acrossXY(const Axis& x, const Axis& y, Words rest, Floats z) {
    return blend(alongX(x, hn::Xor(y.low, rest), y.fromLow, z), alongX(x, hn::Xor(y.high, rest), y.fromHigh, z),
                 y.weight);
}

HWY_INLINE Floats gradientNoise(const Axis& x, const Axis& y, const Axis& z, Words seed) {
    const Floats sum = blend(acrossXY(x, y, hn::Xor(z.low, seed), z.fromLow),
                             acrossXY(x, y, hn::Xor(z.high, seed), z.fromHigh), z.weight);
    return hn::Min(hn::Max(sum * splat(1.4F * 0x1p-31F), splat(-1)), splat(1));
}

/// Sums `octave(frequency)`, with each lane taking its own number of octaves.
template <class Octave>
HWY_INLINE Floats fractal(const Octave& octave, Ints octaves) {
    const std::int32_t most = HWY_MIN(hn::GetLane(hn::MaxOfLanes(IntTag(), octaves)), mostOctaves);
    Floats sum = splat(0);
    float frequency = 1;
    float amplitude = 1;
    for (std::int32_t index = 0; index < most; ++index, frequency *= 2, amplitude /= 2) {
        sum = sum + hn::IfThenElseZero(hn::RebindMask(FloatTag(), splatInt(index) < octaves),
                                       octave(splat(frequency)) * splat(amplitude));
    }
    return sum;
}

/// Far out a float has no fraction left, so holding it within an int changes nothing that varies.
HWY_INLINE Floats withinInt(Floats x) { return hn::IfThenElseZero(hn::Abs(x) < splat(0x1p30F), x); }

struct PlaneOctave {
    Floats x, y;
    Words seed;
    HWY_INLINE Floats operator()(Floats frequency) const {
        return gradientNoise(latticeAxis(withinInt(x * frequency), primeX),
                             latticeAxis(withinInt(y * frequency), primeY), seed);
    }
};

struct SpaceOctave {
    Floats x, y, z;
    Words seed;
    HWY_INLINE Floats operator()(Floats frequency) const {
        return gradientNoise(latticeAxis(withinInt(x * frequency), primeX),
                             latticeAxis(withinInt(y * frequency), primeY),
                             latticeAxis(withinInt(z * frequency), primeZ), seed);
    }
};

/// Folds each octave about zero, into billows or ridges.
template <class Octave>
struct FoldedOctave {
    Octave octave;
    bool ridged;
    HWY_INLINE Floats operator()(Floats frequency) const {
        const Floats billow = hn::Abs(octave(frequency));
        return ridged ? (splat(1) - billow) * (splat(1) - billow) : billow;
    }
};

struct TiledOctave {
    Floats u, v, cellsU, cellsV;
    Words seed;
    HWY_INLINE Floats operator()(Floats frequency) const {
        const Floats periodU = larger(floored(withinInt(cellsU) + splat(0.5F)), splat(1)) * frequency;
        const Floats periodV = larger(floored(withinInt(cellsV) + splat(0.5F)), splat(1)) * frequency;
        return gradientNoise(tiledAxis(withinInt(u * periodU), periodU, primeX),
                             tiledAxis(withinInt(v * periodV), periodV, primeY), seed);
    }
};

struct Cells {
    Floats nearest;
    Floats second;
    Floats number;
};

HWY_INLINE Floats tenBits(Words hash) { return toFloats(asInts(hn::And(hash, splatWord(1023)))) * splat(1.0F / 1024); }

/// A period of 0 does not repeat.
HWY_INLINE Cells cellular(Floats x, Floats y, Floats z, Floats period, Words seed, bool flat) {
    Cells found{splat(9), splat(9), splat(0)};
    const int depth = flat ? 0 : 1;
    for (int layer = -depth; layer <= depth; ++layer) {
        const Floats cellZ = floored(z) + splat(static_cast<float>(layer));
        const Words hashZ = mixHash(seed, asWords(toInts(cellZ)));
        for (int row = -1; row <= 1; ++row) {
            const Floats cellY = floored(y) + splat(static_cast<float>(row));
            const Words hashY = mixHash(hashZ, asWords(toInts(wrapped(cellY, period))));
            for (int column = -1; column <= 1; ++column) {
                const Floats cellX = floored(x) + splat(static_cast<float>(column));
                const Words hash = mixHash(hashY, asWords(toInts(wrapped(cellX, period))));
                const Floats toX = cellX - x + tenBits(hash);
                const Floats toY = cellY - y + tenBits(hn::ShiftRight<10>(hash));
                const Floats toZ = flat ? splat(0) : cellZ - z + tenBits(hn::ShiftRight<20>(hash));
                const Floats squared = toX * toX + toY * toY + toZ * toZ;
                found.number = hn::IfThenElse(squared < found.nearest, asFloats(hash), found.number);
                found.second = smaller(larger(squared, found.nearest), found.second);
                found.nearest = smaller(squared, found.nearest);
            }
        }
    }
    const Words number = hn::ShiftRight<8>(mixHash(seed, asWords(found.number)));
    return {hn::Sqrt(found.nearest), hn::Sqrt(found.second), toFloats(asInts(number)) * splat(0x1p-24F)};
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
