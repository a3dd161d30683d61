// Runs a recipe. It can reach nothing but its own values.
#pragma once

#include <functional>

#include "recipe/model.h"

namespace kiln::recipe {

using ModelPtr = std::shared_ptr<Model>;

/// Any value of a recipe. A Vertex is a model of one vertex. A pointer holds the slot of a variable, or a model and the
/// index of a vertex; and then the first of the numbers that it means.
struct Datum {
    std::array<double, 3> numbers{};
    ModelPtr model;

    static Datum of(vec3 vector) { return {{vector.x, vector.y, vector.z}}; }
    static Datum of(Model made) { return {{}, std::make_shared<Model>(std::move(made))}; }
    float real() const { return static_cast<float>(numbers[0]); }
    vec3 vector() const { return {numbers[0], numbers[1], numbers[2]}; }
    std::size_t index() const { return static_cast<std::size_t>(static_cast<std::int64_t>(numbers[0])); }
    std::size_t offset() const { return static_cast<std::size_t>(static_cast<std::int64_t>(numbers[1])); }
};

class Machine;

/// A built-in function has one of these.
struct Native {
    Datum (*run)(Machine& machine, std::span<Datum> arguments, const Code& call) = nullptr;  ///< Throws CookError.
    double (*ofNumbers)(const std::array<double, 3>& arguments) = nullptr;
};

class Machine {
public:
    /// `poll` is called now and then, and may throw.
    Machine(const Program& program, std::function<void()> poll);

    /// Sets the globals, and returns what `main` does. Throws InputError with the place and the calls that led there.
    Model run(std::span<const graphs::Constant> inputs);

    Datum call(std::size_t function, std::span<Datum> arguments, const Code& site);
    /// The mesh of a Mesh, or the one that a pointer leads to.
    static Model& modelOf(Datum& mesh);
    Model& modelAt(const Datum& pointer) { return modelOf(slots_[pointer.index()]); }
    /// Stops the recipe unless all its triangles have their vertices.
    const Model& whole(Datum& mesh) const;
    [[noreturn]] void fail(const Code& where, const std::string& message, const std::string& suggestion = {}) const;

    std::vector<std::string> strings;
    std::uint64_t work = 0;  ///< Statements run, and vertices made.
    const Code* lastReturn = nullptr;

private:
    enum class Flow : std::uint8_t { Next, Break, Continue, Return };

    Flow execute(const Code& statement);
    Flow loop(const Code& statement);
    void assign(const Code& statement);
    void checkWork(const Code& where);

    double scalar(const Code& code);
    Datum evaluate(const Code& code);
    Datum evaluateCall(const Code& code);
    Datum evaluateBuiltin(const Code& code);
    double arithmetic(Op op, Kind kind, double a, double b, const Code& where) const;
    Datum combined(Op op, const Code& left, Datum a, const Code& right, const Datum& b, const Code& where) const;

    /// For `p.x` of a pointer variable, which `map` spends its time on: that pointer.
    const Datum* pointerOf(const Code& field) const;
    Datum addressOf(const Code& place);
    Datum load(const Datum& pointer, Kind kind);
    void store(const Datum& pointer, Kind kind, Datum value);
    /// Its arguments are the slots from `first` on.
    Datum enter(const Function& function, std::size_t first, const Code& site);

    const Program* program_;
    const Native* natives_;
    std::function<void()> poll_;
    std::vector<Datum> slots_;  ///< The globals, and then the variables of each call.
    std::size_t base_ = 0;
    std::size_t globalsSet_ = 0;
    std::vector<std::pair<const Function*, const Code*>> calls_;
    int height_ = 0;
    std::uint64_t nextCheck_ = 0;
    Datum result_;
};

using Natives = std::map<std::string_view, Native>;

Natives geometryNatives();
Natives mathNatives();

}  // namespace kiln::recipe
