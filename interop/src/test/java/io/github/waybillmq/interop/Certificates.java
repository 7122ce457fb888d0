package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Self-signed certificates for a queue manager and its clients, in a folder that serves as SSLKEYR. */
final class Certificates {
    private static final String PASSWORD = "only-for-tests";

    private final Path folder;
    private final KeyStore server;

    Certificates(Path folder) throws Exception {
        this.folder = folder;
        server = generate("server");
        Files.writeString(folder.resolve("tls.crt"), pem("CERTIFICATE", server.getCertificate("server").getEncoded()));
        Files.writeString(folder.resolve("tls.key"), pem("PRIVATE KEY", server.getKey("server", PASSWORD.toCharArray()).getEncoded()));
    }

    /** Returns the keys of a client whose name is CN=name, and has the queue manager trust them. */
    KeyManager[] newClient(String name) throws Exception {
        KeyStore store = generate(name);
        Path file = Files.createDirectories(folder.resolve("trust")).resolve(name + ".crt");
        Files.writeString(file, pem("CERTIFICATE", store.getCertificate(name).getEncoded()));
        KeyManagerFactory factory = KeyManagerFactory.getInstance("PKIX");
        factory.init(store, PASSWORD.toCharArray());
        return factory.getKeyManagers();
    }

    TrustManager[] trustInServer() throws Exception {
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(server);
        return factory.getTrustManagers();
    }

    SSLContext context(KeyManager[] keys) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys, trustInServer(), null);
        return context;
    }

    private KeyStore generate(String name) throws Exception {
        Path file = folder.resolve(name + ".p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-genkeypair", "-keyalg", "RSA",
                        "-keysize", "2048", "-alias", name, "-dname", "CN=" + name + ",O=Tests", "-ext", "san=ip:" + Waybill.HOST,
                        "-keystore", file.toString(), "-storepass", PASSWORD)
                .redirectErrorStream(true)
                .start();
        String output = new String(keytool.getInputStream().readAllBytes());
        assertEquals(0, keytool.waitFor(), output);
        return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }

    private static String pem(String kind, byte[] content) {
        return "-----BEGIN " + kind + "-----\n" + Base64.getMimeEncoder().encodeToString(content) + "\n-----END " + kind + "-----\n";
    }
}
