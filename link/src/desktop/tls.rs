//! A host's own certificate, and the two ways in which a client checks one.

use std::sync::{Arc, LazyLock};

use aws_lc_rs::digest::{SHA256, digest};
use farscroll_table::Hosting;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, ServerConfig, SignatureScheme,
};

pub(crate) static CRYPTO: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::aws_lc_rs::default_provider()));

/// The authorities that this system trusts.
pub(crate) static ROOTS: LazyLock<Vec<CertificateDer<'static>>> =
    LazyLock::new(|| rustls_native_certs::load_native_certs().certs);

fn pin_of(certificate: &[u8]) -> String {
    base64_simd::URL_SAFE_NO_PAD.encode_to_string(digest(&SHA256, certificate))
}

/// The game's certificate, which is made if it has none, and its pin.
pub(crate) fn identity(hosting: &mut Hosting) -> Result<(ServerConfig, String), Box<dyn std::error::Error>> {
    let text = base64_simd::STANDARD;
    if hosting.certificate.is_empty() {
        let made = rcgen::generate_simple_self_signed(["farscroll".to_owned()])?;
        hosting.certificate = text.encode_to_string(made.cert.der());
        hosting.key = text.encode_to_string(made.signing_key.serialize_der());
    }
    let (certificate, key) = (text.decode_to_vec(&hosting.certificate)?, text.decode_to_vec(&hosting.key)?);
    let (pin, builder) = (pin_of(&certificate), ServerConfig::builder_with_provider(Arc::clone(&CRYPTO)));
    let builder = builder.with_safe_default_protocol_versions()?.with_no_client_auth();
    Ok((builder.with_single_cert(vec![certificate.into()], PrivatePkcs8KeyDer::from(key).into())?, pin))
}

pub(crate) fn client(pin: Option<&str>) -> Result<ClientConfig, rustls::Error> {
    let builder =
        ClientConfig::builder_with_provider(Arc::clone(&CRYPTO)).with_safe_default_protocol_versions()?;
    let builder = match pin {
        Some(pin) => builder.dangerous().with_custom_certificate_verifier(Arc::new(Pinned(pin.to_owned()))),
        None => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(ROOTS.iter().cloned());
            builder.with_root_certificates(roots)
        }
    };
    Ok(builder.with_no_client_auth())
}

/// Trusts one certificate, whatever its names and dates.
#[derive(Debug)]
struct Pinned(String);

type Verified<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verified<ServerCertVerified> {
        let wrong = CertificateError::ApplicationVerificationFailure;
        if pin_of(own) == self.0 { Ok(ServerCertVerified::assertion()) } else { Err(wrong.into()) }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        verify_tls12_signature(message, own, signed, &CRYPTO.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        verify_tls13_signature(message, own, signed, &CRYPTO.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}
