package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tarmill.store.fs.Storage;
import io.tarmill.testkit.Minio;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The logins of the AWS CLI. MinIO is S3, and a server on loopback hands out its keys as SSO and STS would. */
class AwsLoginIT extends ShellTestBase {
    private static final String SSO_ANSWER = """
            {"roleCredentials": {"accessKeyId": "%s", "secretAccessKey": "%s", "sessionToken": "",
             "expiration": 4102444800000}}""";
    private static final String STS_ANSWER = """
            <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
            <AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><SessionToken></SessionToken>
            <Expiration>2100-01-01T00:00:00Z</Expiration>
            </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";
    private static final String LIST = "ls s3://bucket/stored";
    private static final List<String> TOKENS_SHOWN = new CopyOnWriteArrayList<>();

    private static Minio minio;
    private static HttpServer logins;

    @BeforeAll
    static void startServers(@TempDir Path folder) throws Exception {
        minio = new Minio(folder);
        Storage.at("s3://bucket/stored", minio.conf()).create("tarmill.json", "{\"format\": 1}".getBytes(UTF_8));
        logins = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        logins.createContext("/", call -> {
            String sso = call.getRequestHeaders().getFirst("x-amz-sso_bearer_token");
            TOKENS_SHOWN.add(
                    sso != null ? sso : new String(call.getRequestBody().readAllBytes(), UTF_8));
            byte[] answer = (sso != null ? SSO_ANSWER : STS_ANSWER)
                    .formatted(Minio.ACCESS_KEY, Minio.SECRET_KEY)
                    .getBytes(UTF_8);
            call.sendResponseHeaders(200, answer.length);
            call.getResponseBody().write(answer);
            call.close();
        });
        logins.start();
    }

    @AfterAll
    static void stopServers() {
        Optional.ofNullable(minio).ifPresent(Minio::close);
        Optional.ofNullable(logins).ifPresent(server -> server.stop(0));
    }

    @BeforeEach
    void aimAtLoopback() throws IOException {
        String address = "http://127.0.0.1:" + logins.getAddress().getPort();
        List.of("STS", "SSO", "SSO_OIDC").forEach(service -> shell.env.put("AWS_ENDPOINT_URL_" + service, address));
        shell.env.put("AWS_EC2_METADATA_DISABLED", "true");
        shell.write(".home/.aws/config", """
                [default]
                region = us-east-1
                endpoint_url = %1$s
                [profile office]
                region = us-east-1
                endpoint_url = %1$s
                sso_session = firm
                sso_account_id = 123456789012
                sso_role_name = reader
                [sso-session firm]
                sso_region = us-east-1
                sso_start_url = %2$s/start
                """.formatted(minio.conf().get("fs.s3a.endpoint"), address));
    }

    @Test
    void theCredentialsFileIsReadButTheVariablesAndAChosenProviderWin() throws Exception {
        shell.write(
                ".home/.aws/credentials",
                "[default]\naws_access_key_id = " + Minio.ACCESS_KEY + "\naws_secret_access_key = " + Minio.SECRET_KEY);
        shell.tarmill(LIST).expect(0);

        shell.env.put("AWS_ENDPOINT_URL_S3", minio.conf().get("fs.s3a.endpoint"));
        String anonymous =
                " --conf fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider";
        assertThat(shell.tarmill(LIST + anonymous).expect(3).err()).contains("access is denied");

        shell.env.put("AWS_PROFILE", "misspelt");
        assertThat(shell.tarmill(LIST).expect(3).err()).contains("there is no AWS profile misspelt");

        shell.env.putAll(Map.of("AWS_ACCESS_KEY_ID", "stranger", "AWS_SECRET_ACCESS_KEY", "any"));
        assertThat(shell.tarmill(LIST).expect(3).err()).contains("does not know the access key");
    }

    @Test
    void aWebIdentityIsExchangedForKeys() throws Exception {
        shell.env.put(
                "AWS_WEB_IDENTITY_TOKEN_FILE",
                shell.write("token", "the-pods-token").toString());
        shell.env.put("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/reader");

        shell.tarmill(LIST).expect(0);

        assertThat(TOKENS_SHOWN).anyMatch(form -> form.contains("WebIdentityToken=the-pods-token"));
    }

    @Test
    @Slow
    void ssoNeedsALoginAndThenServesAnExecutorThatHasNone() throws Exception {
        shell.env.put("AWS_PROFILE", "office");
        assertThat(shell.tarmill(LIST).expect(3).err()).contains("aws sso login --profile office");

        String session = shell.sh("printf firm | sha1sum").substring(0, 40);
        shell.write(
                ".home/.aws/sso/cache/" + session + ".json",
                "{\"accessToken\": \"the-sso-token\", \"expiresAt\": \"2100-01-01T00:00:00Z\"}");
        shell.numberedArchive(3);
        shell.tarmill("run in.tar s3://bucket/w --pool 127.0.0.1 --slots 1 --conf spark.executorEnv.HOME=$PWD/in"
                        + " --stdout n --reduce n=concat -- cat")
                .expect(0);

        assertThat(TOKENS_SHOWN).contains("the-sso-token");
        Storage work = Storage.at("s3://bucket/w", minio.conf());
        assertThat(work.readAll("jobs/main/aggregate/n")).asString(UTF_8).isEqualTo(Shell.allNumbered(3));
        for (Storage.Item item : work.list("")) {
            assertThat(work.readAll(item.path())).asString(UTF_8).doesNotContain(Minio.SECRET_KEY);
        }
        assertThat(shell.sh("grep -rl " + Minio.SECRET_KEY + " . || true")).isEmpty();
    }
}
