// An SDK for examples/orders/orders.json, on Jackson.
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.type.LogicalType;
import java.io.IOException;
import java.util.Map;

class Sdk {
    static final String NAME = "orders-java";

    private static final ObjectMapper MAPPER =
            JsonMapper.builder()
                    .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
                    .build();

    static { // or Jackson would read 1 and true as strings
        MAPPER.coercionConfigFor(LogicalType.Textual)
                .setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail);
    }

    record Money(String amount, String currency) {
        Money {
            require(matches(amount, "-?[0-9]{1,12}(\\.[0-9]{1,4})?"), "not an amount");
            require(matches(currency, "EUR|USD"), "not a currency");
        }
    }

    // Jackson would cut the fraction off for an int. It writes an absent note as null.
    record Order(String id, Money total, double quantity, boolean gift, String note) {
        Order {
            require(matches(id, "ord_[a-z0-9]{4,16}"), "not an order's id");
            require(total != null, "no total");
            require(quantity >= 1 && quantity <= 1000 && quantity % 1 == 0, "not a quantity");
        }
    }

    private static boolean matches(String text, String pattern) {
        return text != null && text.matches(pattern);
    }

    private static void require(boolean holds, String reason) {
        if (!holds) throw new IllegalArgumentException(reason); // which Jackson wraps
    }

    static Class<?> typeFor(String definition) {
        return Map.of("Money", Money.class, "Order", Order.class).get(definition);
    }

    static Object read(String text, Class<?> type) throws JsonProcessingException {
        Object value = MAPPER.readValue(text, type);
        if (value == null) throw new JsonMappingException(null, "null is no " + type.getName());
        return value;
    }

    static String write(Object value) throws IOException {
        return MAPPER.writeValueAsString(value);
    }
}
