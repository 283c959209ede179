//! Configures HTTPS: whom to trust, and the client's own certificate.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem};

use super::error::Error;
use crate::variables::Variables;

pub(super) fn config(variables: &Variables) -> Result<TlsConfig, Error> {
    // `ring` is deprecated for its lack of post-quantum algorithms, but is far smaller to build than the default.
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let roots = match variables.exporter_setting("CERTIFICATE") {
        Some((name, path)) => RootCerts::new_with_certs(&certificates(name, path)?),
        None => RootCerts::PlatformVerifier,
    };
    let client = match (variables.exporter_setting("CLIENT_CERTIFICATE"), variables.exporter_setting("CLIENT_KEY")) {
        (Some((name, path)), Some((key_name, key_path))) => {
            let chain = certificates(name, path)?;
            Some(ClientCert::new_with_certs(&chain, private_key(key_name, key_path, &chain, &provider)?))
        }
        (None, None) => None,
        (Some((name, _)), None) | (None, Some((name, _))) => {
            return Err(Error::permanent(format!("{name} is set, but a client needs both a certificate and a key")));
        }
    };
    Ok(TlsConfig::builder().root_certs(roots).client_cert(client).unversioned_rustls_crypto_provider(provider).build())
}

/// Reads the key and checks it against its certificates, because `ureq` panics on a pair that does not fit.
fn private_key(
    variable: &str,
    path: &str,
    chain: &[Certificate<'_>],
    provider: &CryptoProvider,
) -> Result<PrivateKey<'static>, Error> {
    let pem = read(variable, path)?;
    let no_key = || Error::permanent(format!("the file in {variable} has no unencrypted PEM private key"));
    let chain = chain.iter().map(|certificate| certificate.der().to_vec().into()).collect();
    CertifiedKey::from_der(chain, PrivateKeyDer::from_pem_slice(&pem).map_err(|_| no_key())?, provider)
        .map_err(|error| Error::permanent(format!("the key in {variable} does not fit its certificate: {error}")))?;
    PrivateKey::from_pem(&pem).map_err(|_| no_key())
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
