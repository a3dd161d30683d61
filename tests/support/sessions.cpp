#include "support/sessions.h"

namespace kiln::test {

CookedVariant cookIn(const Session& session, const std::string& graph, const runtime::Params& params) {
    CookedVariant cooked = session.cook(graph, params);
    REQUIRE_MESSAGE(cooked.ok, printedMessages(cooked.messages));
    return cooked;
}

Names nodesRunFor(const CookedVariant& cooked) {
    Names names;
    for (const CookedNode& node : cooked.cookedNodes) {
        names.push_back(node.name);
    }
    std::sort(names.begin(), names.end());
    return names;
}

std::string printedMessages(const std::vector<CookMessage>& messages) {
    std::string text;
    for (const CookMessage& message : messages) {
        text += message.printed;
    }
    return text;
}

OwnNode countingNode(OwnNode::Kind kind, const std::shared_ptr<std::atomic<int>>& runs) {
    OwnNode node;
    node.op = "test.count";
    node.inputs = {{.name = "in", .kind = kind}};
    node.params = {{.declaration = {.name = "salt", .defaultValue = 0}}};
    node.makes = kind;
    node.cook = [runs](const OwnArguments& arguments) {
        ++*runs;
        return arguments.inputs.at("in");
    };
    return node;
}

}  // namespace kiln::test
