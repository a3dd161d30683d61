#pragma once

#include "bake/materials.h"
#include "bake/settings.h"
#include "common/views.h"

namespace kiln {

/// Keeps the attributes that the output asks for, and those in `always`.
Attributes keptAttributes(Attributes elements, const BakeSettings& settings,
                          std::initializer_list<std::string_view> always);

/// The attributes must outlive the view.
formats::TableView viewOf(const Attributes& elements, const BakeSettings& settings);

/// One level of a model as files hold it: a list of shapes, with triangles grouped by material and ordered for the
/// vertex cache, unit normals, and tangents.
class PreparedModel {
public:
    /// Asks the table for each material that the model uses. That has an order, so it is done apart from the rest.
    static void listMaterials(const Geometry& model, MaterialTable& materials);

    PreparedModel(const Geometry& model, const BakeSettings& settings, MaterialTable& materials);

    std::span<const formats::ShapeView> shapes() const { return views_; }

private:
    struct Shape {
        Mesh mesh;
        Attributes instances;
        Indices instanceShapes;
    };

    std::vector<Shape> shapes_;
    std::vector<formats::ShapeView> views_;
};

}  // namespace kiln
