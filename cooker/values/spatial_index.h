#pragma once

#include <functional>

#include "values/geometry.h"

namespace kiln {

/// Finds places on one part of some geometry: its triangles, else its paths, else its points, else its instances'
/// origins. The tree splits by a total order, so ties fall the same way on every machine.
class SpatialIndex {
public:
    explicit SpatialIndex(const Geometry& geometry);
    /// The part that an index of this geometry would search.
    static const Attributes& searchedIn(const Geometry& geometry);

    const Attributes& attributes() const { return attributes_; }
    std::size_t size() const { return elements_.size(); }
    bool empty() const { return elements_.empty(); }

    /// These two need an index that is not empty.
    std::uint32_t nearestElement(vec3 point) const;
    Blend nearestOn(std::uint32_t element, vec3 point) const;
    const std::array<std::uint32_t, 3>& rowsOf(std::uint32_t element) const { return elements_[element]; }
    /// Where a line first meets a triangle, ahead of `origin` or behind it, whichever is nearer.
    std::optional<Blend> alongLine(vec3 origin, vec3 direction) const;

    /// Visits each element whose box may touch this one, always in the same order.
    void forEachNear(const Box& box, const std::function<void(std::uint32_t element)>& visit) const;

    vec3 positionOf(const Blend& place) const;

private:
    struct Branch {
        Box box;
        std::uint32_t first = 0;  ///< In `order_`.
        std::uint32_t count = 0;
    };

    void build(std::size_t branch, std::uint32_t first, std::uint32_t count, const std::vector<vec3>& centres);
    template <class BoxCost, class ElementCost>
    std::optional<std::uint32_t> search(const BoxCost& boxCost, const ElementCost& elementCost) const;

    Attributes attributes_;
    VectorView<3, const float> positions_;
    std::vector<std::array<std::uint32_t, 3>> elements_;
    std::vector<std::uint32_t> order_;
    std::vector<Branch> branches_;  ///< A heap: the children of n are 2n + 1 and 2n + 2.
};

}  // namespace kiln
