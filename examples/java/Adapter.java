// Speaks the protocol of `conformance run` for the types in Sdk.java. Log to standard error only.
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class Adapter {
    // Replies in ASCII do not depend on the platform's encoding.
    private static final ObjectMapper PROTOCOL =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private static ObjectNode check(Class<?> type, String text) throws IOException {
        ObjectNode reply = PROTOCOL.createObjectNode();
        Object value;
        try {
            value = Sdk.read(text, type);
        } catch (JsonProcessingException refusal) { // any other should show as a crash
            return reply.put("accepted", false).put("reason", refusal.getOriginalMessage());
        }
        return reply.put("accepted", true).put("emitted", Sdk.write(value));
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        Class<?> type = null;
        for (String line; (line = requests.readLine()) != null; ) {
            JsonNode request = PROTOCOL.readTree(line);
            ObjectNode reply;
            if (request.get("op").asText().equals("hello")) {
                type = Sdk.typeFor(request.path("definition").asText());
                reply = PROTOCOL.createObjectNode().put("name", Sdk.NAME).put("reusable", true);
                reply.putArray("can").add("emit");
                if (type == null) {
                    reply.put("unsupported", true).put("reason", "typeFor in Sdk.java gives no class");
                }
            } else {
                reply = check(type, request.get("text").asText()).set("id", request.get("id"));
            }
            System.out.println(PROTOCOL.writeValueAsString(reply));
            System.out.flush();
        }
    }
}
