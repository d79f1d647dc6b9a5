package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeaderCaptureTest {
    @Test
    void aPartOfAHeaderHasItsEscapesDecodedAndNothingElse() throws ReceivedResponse.UnreadableBody {
        BodyPattern token = new BodyPattern("(?:^|; )t=([^;]+)");

        assertThat(token.findInHeader("at=1; t=a+b%3D&100%; u=2")).isEqualTo("a+b=&100%");
        assertThat(token.findInHeader("at=1")).isNull();
    }
}
