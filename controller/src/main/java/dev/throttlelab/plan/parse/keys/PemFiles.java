package dev.throttlelab.plan.parse.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.yaml.InputFile;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.ByteArrayInputStream;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.X509KeyManager;

/** Reads the certificates and keys under {@code load.tls}. No message quotes a file's content. */
public final class PemFiles {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----");
    private static final Pattern PRIVATE_KEY = Pattern.compile("-----BEGIN (RSA |EC |)PRIVATE KEY-----([^-]*)-----END");
    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

    /** The text of a PEM file, which may hold a private key. */
    public record Pem(String path, String text) {
        @Override
        public String toString() {
            return path;
        }
    }

    static final ValueType<String> AUTHORITIES =
            new ValueType<>(ValueType.Form.SINGLE, ValueTypes.STRING, (name, node, context) -> {
                String path = context.text(node);
                InputFile file = context.file(path);
                return ParsedValue.of(
                        certificates(new Pem(path, file.text(path))), file.label(ParseContext.shown(node, path)), node);
            });

    /** Settings record a digest of a certificate, and only the path of a key. */
    static final ValueType<Pem> CERT = pem(true);

    static final ValueType<Pem> KEY = pem(false);

    private PemFiles() {}

    private static ValueType<Pem> pem(boolean withDigest) {
        return new ValueType<>(ValueType.Form.SINGLE, ValueTypes.STRING, (name, node, context) -> {
            String path = context.text(node);
            if (path.contains("-----BEGIN") || path.length() > 1000) {
                throw new BadPlanException("takes the path of a PEM file, not its content");
            }
            InputFile file = context.file(path);
            Pem pem = new Pem(path, new String(file.bytes(), US_ASCII));
            PRIVATE_KEY
                    .matcher(pem.text())
                    .results()
                    .forEach(key -> context.variables().addSecret(key.group(2), "(private key)"));
            String shown = ParseContext.shown(node, path);
            return ParsedValue.of(pem, withDigest ? file.label(shown) : shown, node);
        });
    }

    /** A certificate with its key, which may be in the same file, once it is known that the two belong together. */
    public static Endpoint.ClientCertificate clientCertificate(Pem cert, Pem key) {
        String chain = certificates(cert);
        PublicKey publicKey = publicKey(chain, cert.path());
        String algorithm = SIGNATURES.get(publicKey.getAlgorithm());
        if (algorithm == null) {
            throw new BadPlanException(
                    cert + " has a key of type " + publicKey.getAlgorithm() + "; use RSA, EC or EdDSA");
        }
        Matcher block = keyBlock(key);
        try {
            PrivateKey privateKey = privateKey(block, publicKey.getAlgorithm(), chain);
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(privateKey);
            signature.update(chain.getBytes(US_ASCII));
            byte[] signed = signature.sign();
            signature.initVerify(publicKey);
            signature.update(chain.getBytes(US_ASCII));
            if (signature.verify(signed)) {
                return new Endpoint.ClientCertificate(
                        chain, Base64.getEncoder().encodeToString(privateKey.getEncoded()));
            }
        } catch (Exception e) {
            // A key of another type or size does not match either, and the cause may quote it.
        }
        throw new BadPlanException(
                "the key in " + key + " is damaged, or is not that of the first certificate in " + cert);
    }

    private static Matcher keyBlock(Pem key) {
        if (key.text().contains("BEGIN ENCRYPTED") || key.text().contains("4,ENCRYPTED")) {
            throw new BadPlanException(
                    key + " has a passphrase; write a copy without one: openssl pkey -in " + key + " -out plain.key");
        }
        Matcher block = PRIVATE_KEY.matcher(key.text());
        if (!block.find()) {
            throw new BadPlanException(
                    key + " holds no private key; set load.tls.key to a PEM file with BEGIN PRIVATE KEY");
        }
        return block;
    }

    /** The JDK reads only PKCS #8. Vert.x reads OpenSSL's older forms, and needs no instance for text that it is handed. */
    private static PrivateKey privateKey(Matcher block, String algorithm, String chain) throws Exception {
        if (block.group(1).isEmpty()) {
            return KeyFactory.getInstance(algorithm)
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(block.group(2))));
        }
        X509KeyManager keys = (X509KeyManager) new PemKeyCertOptions()
                .setKeyValue(Buffer.buffer(block.group() + " " + block.group(1) + "PRIVATE KEY-----"))
                .setCertValue(Buffer.buffer(chain))
                .getKeyManagerFactory(null)
                .getKeyManagers()[0];
        return keys.getPrivateKey(keys.getClientAliases(algorithm, null)[0]);
    }

    /** The file's certificates without the text and keys around them. */
    private static String certificates(Pem file) {
        String pem = CERTIFICATE
                .matcher(file.text())
                .results()
                .map(MatchResult::group)
                .collect(Collectors.joining("\n", "", "\n"));
        publicKey(pem, file.path());
        return pem;
    }

    private static PublicKey publicKey(String pem, String path) {
        try {
            return CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(pem.getBytes(US_ASCII)))
                    .getPublicKey();
        } catch (CertificateException e) {
            throw new BadPlanException(
                    path + " holds no certificate that can be read; give a PEM file, with -----BEGIN CERTIFICATE-----");
        }
    }
}
