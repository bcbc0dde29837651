#include "input/json.h"

#include <cstring>
#include <simdjson.h>
#include <vector>

namespace ondemand = simdjson::ondemand;

struct JsonParser {
    ondemand::parser parser;
    std::vector<char> padded; // simdjson reads past the end of its text
};

namespace
{

// Numbers stay text: a double would lose a time's nanoseconds.
bool text_of(ondemand::value &value, std::string_view &text)
{
    ondemand::json_type type;
    if (value.type().get(type))
        return false;
    if (type == ondemand::json_type::string)
        return !value.get_string().get(text);
    if (type == ondemand::json_type::object || type == ondemand::json_type::array)
        return !simdjson::to_json_string(value).get(text);
    text = type == ondemand::json_type::null ? std::string_view("") : value.raw_json_token();
    while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ')
        text.remove_suffix(1);
    return true;
}

bool visit_object(ondemand::document &document, JsonMemberFunction *member, void *data)
{
    ondemand::object object;
    if (document.get_object().get(object))
        return false;
    for (auto result : object) {
        ondemand::field field;
        std::string_view key;
        std::string_view text;
        if (std::move(result).get(field) || field.unescaped_key().get(key) || !text_of(field.value(), text))
            return false;
        member(data, key.data(), key.size(), text.data(), text.size());
    }
    return true;
}

bool visit_array(ondemand::document &document, JsonMemberFunction *member, void *data)
{
    ondemand::array array;
    if (document.get_array().get(array))
        return false;
    for (auto result : array) {
        ondemand::value value;
        std::string_view text;
        // NOLINTNEXTLINE(performance-move-const-arg): get() is only for rvalues
        if (std::move(result).get(value) || !text_of(value, text))
            return false;
        member(data, "", 0, text.data(), text.size());
    }
    return true;
}

} // namespace

JsonParser *json_parser_new(void)
{
    return new JsonParser;
}

void json_parser_free(JsonParser *parser)
{
    delete parser;
}

bool json_members(JsonParser *parser, const char *text, size_t length, JsonMemberFunction *member, void *data)
{
    if (length < 2 || !((text[0] == '{' && text[length - 1] == '}') || (text[0] == '[' && text[length - 1] == ']')))
        return false;
    if (parser->padded.size() < length + simdjson::SIMDJSON_PADDING)
        parser->padded.resize(2 * length + simdjson::SIMDJSON_PADDING);
    std::memcpy(parser->padded.data(), text, length);
    parser->padded[length] = ' '; // a bracket left by an earlier text would close one that lacks its own
    ondemand::document document;
    if (parser->parser.iterate(parser->padded.data(), length, parser->padded.size()).get(document))
        return false;
    // A location is left only if something follows the value, such as a second one.
    return (text[0] == '{' ? visit_object : visit_array)(document, member, data) &&
           document.current_location().error() == simdjson::OUT_OF_BOUNDS;
}
