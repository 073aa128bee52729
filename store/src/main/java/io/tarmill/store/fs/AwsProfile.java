package io.tarmill.store.fs;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** What the AWS CLI would use on this machine, as S3A's keys. No other class needs the AWS SDK to be there. */
final class AwsProfile {
    private final String name = ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow();
    private final Optional<Profile> profile;

    /**
     * A login whose credentials expire.
     *
     * @param provider the SDK's class that renews them
     * @param keys the credentials of this moment
     */
    record Renewable(String name, String provider, Map<String, String> keys) {}

    AwsProfile() throws IOException {
        try {
            profile = ProfileFile.defaultProfileFile().profile(name);
        } catch (RuntimeException e) {
            throw new HadoopErrors.LoginFailure("the AWS CLI's config or credentials file is malformed", e, "Fix it");
        }
    }

    Map<String, String> server() {
        return keys(Map.of("region", "fs.s3a.endpoint.region", "endpoint_url", "fs.s3a.endpoint"));
    }

    Map<String, String> fixedKeys() throws IOException {
        // S3A would go on to the machine's role, and work as somebody else.
        if (profile.isEmpty() && !name.equals("default") && !name.isEmpty()) {
            throw new HadoopErrors.LoginFailure(
                    "there is no AWS profile " + name + ". Check AWS_PROFILE against `aws configure list-profiles`");
        }
        return keys(Map.of(
                "aws_access_key_id", AwsLogin.ACCESS_KEY,
                "aws_secret_access_key", "fs.s3a.secret.key",
                "aws_session_token", "fs.s3a.session.token"));
    }

    /** Logs in, if there is a web identity, or the profile names a role, SSO or a program. */
    Optional<Renewable> renewable() throws IOException {
        if (SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE.getStringValue().isPresent()) {
            return Optional.of(logIn(
                    "web identity "
                            + SdkSystemSetting.AWS_ROLE_ARN.getStringValue().orElse("(no role)"),
                    WebIdentityTokenFileCredentialsProvider::create,
                    "Check AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN"));
        } else if (Stream.of("role_arn", "sso_account_id", "credential_process")
                .anyMatch(key -> property(key).isPresent())) {
            String step = property("sso_account_id").isPresent() ? "sso login" : "sts get-caller-identity";
            return Optional.of(logIn(
                    "profile " + name,
                    ProfileCredentialsProvider::create,
                    "Try `aws " + step + " --profile " + name + "`"));
        }
        return Optional.empty();
    }

    private static <P extends AwsCredentialsProvider & SdkAutoCloseable> Renewable logIn(
            String name, Supplier<P> source, String nextStep) throws IOException {
        try (P provider = source.get()) {
            AwsCredentials now = provider.resolveCredentials();
            return new Renewable(
                    name,
                    provider.getClass().getName(),
                    Map.of(
                            AwsLogin.ACCESS_KEY,
                            now.accessKeyId(),
                            "fs.s3a.secret.key",
                            now.secretAccessKey(),
                            "fs.s3a.session.token",
                            now instanceof AwsSessionCredentials session ? session.sessionToken() : ""));
        } catch (RuntimeException e) {
            throw new HadoopErrors.LoginFailure("the AWS " + name + " gives no credentials", e, nextStep);
        }
    }

    private Map<String, String> keys(Map<String, String> keyOfProperty) {
        Map<String, String> keys = new HashMap<>();
        keyOfProperty.forEach((property, key) -> property(property).ifPresent(value -> keys.put(key, value)));
        return keys;
    }

    private Optional<String> property(String key) {
        return profile.flatMap(found -> found.property(key));
    }
}
