//! Configures HTTPS: whom to trust, and the client's own certificate.

use std::sync::Arc;

use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem};

use super::error::Error;
use crate::variables::Variables;

pub(super) fn config(variables: &Variables) -> Result<TlsConfig, Error> {
    let roots = match variables.exporter_setting("CERTIFICATE") {
        Some((name, path)) => RootCerts::new_with_certs(&certificates(name, path)?),
        None => RootCerts::PlatformVerifier,
    };
    let client = match (variables.exporter_setting("CLIENT_CERTIFICATE"), variables.exporter_setting("CLIENT_KEY")) {
        (Some((name, path)), Some((key_name, key_path))) => {
            let key = PrivateKey::from_pem(&read(key_name, key_path)?)
                .map_err(|_| Error::permanent(format!("the file in {key_name} has no unencrypted PEM private key")))?;
            Some(ClientCert::new_with_certs(&certificates(name, path)?, key))
        }
        (None, None) => None,
        (Some((name, _)), None) | (None, Some((name, _))) => {
            return Err(Error::permanent(format!("{name} is set, but a client needs both a certificate and a key")));
        }
    };
    // `ring` is deprecated for its lack of post-quantum algorithms, but is far smaller to build than the default.
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Ok(TlsConfig::builder().root_certs(roots).client_cert(client).unversioned_rustls_crypto_provider(provider).build())
}

fn certificates(variable: &str, path: &str) -> Result<Vec<Certificate<'static>>, Error> {
    let mut certificates = Vec::new();
    for item in parse_pem(&read(variable, path)?).map_while(Result::ok) {
        if let PemItem::Certificate(certificate) = item {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() {
        return Err(Error::permanent(format!("the file in {variable} has no PEM certificate")));
    }
    Ok(certificates)
}

/// The message leaves out the path, because a common mistake is to put the key itself in the variable.
fn read(variable: &str, path: &str) -> Result<Vec<u8>, Error> {
    let bytes = std::fs::read(path)
        .map_err(|error| Error::permanent(format!("cannot read the file in {variable}: {error}")))?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}
