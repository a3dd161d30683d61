// Adds an op of its own to a session, and cooks a graph that uses it.
//
//   own_node FOLDER GRAPH [DEGREES...]
//
// It cooks the graph once for each value of its `twist` input, and prints which nodes had to run.
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numbers>

#include "kiln/session.h"

namespace {

/// Turns each vertex around the Y axis, by more the higher it stands.
kiln::OwnGeometry twist(const kiln::OwnArguments& arguments) {
    const double radiansPerMetre = arguments.params.at("degrees").numbers[0] * std::numbers::pi / 180;
    kiln::OwnGeometry mesh = arguments.inputs.at("in");

    std::vector<float>& positions = mesh.attributes.at("position").floats;
    for (std::size_t first = 0; first < positions.size(); first += 3) {
        const double x = positions[first];
        const double y = positions[first + 1];
        const double z = positions[first + 2];
        // The C library's sine may differ between machines. An op whose results a team shares needs its own.
        const double sine = std::sin(y * radiansPerMetre);
        const double cosine = std::cos(y * radiansPerMetre);
        positions[first] = static_cast<float>(x * cosine + z * sine);
        positions[first + 2] = static_cast<float>(z * cosine - x * sine);
    }

    // Kiln computes normals for a mesh that has none.
    mesh.attributes.erase("normal");
    return mesh;
}

kiln::OwnNode twistNode() {
    kiln::OwnNode node;
    node.op = "studio.twist";
    node.version = 1;
    node.doc = "Twists a mesh around the Y axis.";
    node.inputs = {{.name = "in", .kind = kiln::OwnNode::Kind::Mesh, .doc = "The mesh."}};
    node.params = {
        {.declaration = {.name = "degrees", .defaultValue = 45}, .doc = "The turn for each metre of height."}};
    node.cook = twist;
    return node;
}

void print(const std::vector<kiln::CookMessage>& messages) {
    for (const kiln::CookMessage& message : messages) {
        std::cerr << message.printed;
    }
}

}  // namespace

int main(int count, char** arguments) {
    if (count < 3) {
        std::cerr << "usage: own_node FOLDER GRAPH [DEGREES...]\n";
        return 2;
    }
    kiln::Session session(arguments[1]);
    const kiln::Report added = session.addNode(twistNode());
    print(added.messages);
    if (!added.ok()) {
        return 1;
    }

    for (int index = 3; index < count; ++index) {
        const double degrees = std::strtod(arguments[index], nullptr);
        const kiln::CookedVariant cooked = session.cook(arguments[2], {{"twist", degrees}});
        print(cooked.messages);
        if (!cooked.ok) {
            return 1;
        }
        std::cout << degrees << " degrees ran:";
        for (const kiln::CookedNode& node : cooked.cookedNodes) {
            std::cout << ' ' << node.name;
        }
        std::cout << '\n';
    }
    return 0;
}
