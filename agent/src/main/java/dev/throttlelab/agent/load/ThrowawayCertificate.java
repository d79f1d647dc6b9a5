package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.Base64;
import java.util.HexFormat;

/** A new key with a self-signed certificate that nobody trusts. The JDK has no public API that writes one. */
final class ThrowawayCertificate {
    // Tags and fixed parts, in the DER of RFC 5280.
    private static final int SEQUENCE = 0x30;
    private static final int BIT_STRING = 0x03;
    private static final int UTC_TIME = 0x17;
    private static final byte[] SERIAL_1 = HexFormat.of().parseHex("020101");
    private static final byte[] ECDSA_WITH_SHA256 = HexFormat.of().parseHex("300a06082a8648ce3d040302");
    private static final byte[] COMMON_NAME_X = HexFormat.of().parseHex("300c310a300806035504030c0178");

    private ThrowawayCertificate() {}

    static PemKeyCertOptions make() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            KeyPair keys = generator.generateKeyPair();
            byte[] time = der(UTC_TIME, "700101000000Z".getBytes(US_ASCII));
            byte[] content = der(
                    SEQUENCE,
                    SERIAL_1,
                    ECDSA_WITH_SHA256,
                    COMMON_NAME_X,
                    der(SEQUENCE, time, time),
                    COMMON_NAME_X,
                    keys.getPublic().getEncoded());
            Signature signature = Signature.getInstance("SHA256withECDSA");
            signature.initSign(keys.getPrivate());
            signature.update(content);
            byte[] certificate =
                    der(SEQUENCE, content, ECDSA_WITH_SHA256, der(BIT_STRING, new byte[1], signature.sign()));
            return new PemKeyCertOptions()
                    .setKeyValue(pem("PRIVATE KEY", keys.getPrivate().getEncoded()))
                    .setCertValue(pem("CERTIFICATE", certificate));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the driver cannot make a key to warm its TLS up: " + e.getMessage(), e);
        }
    }

    private static byte[] der(int tag, byte[]... parts) {
        Buffer content = Buffer.buffer();
        for (byte[] part : parts) {
            content.appendBytes(part);
        }
        int length = content.length();
        Buffer value = Buffer.buffer().appendByte((byte) tag);
        if (length > 0xff) {
            value.appendByte((byte) 0x82).appendByte((byte) (length >> 8));
        } else if (length > 0x7f) {
            value.appendByte((byte) 0x81);
        }
        return value.appendByte((byte) length).appendBuffer(content).getBytes();
    }

    private static Buffer pem(String label, byte[] der) {
        return Buffer.buffer("-----BEGIN " + label + "-----\n"
                + Base64.getEncoder().encodeToString(der) + "\n-----END " + label + "-----\n");
    }
}
