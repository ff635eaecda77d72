import { execFileSync } from 'node:child_process';

/** Writes NAME.crt and NAME.key for 127.0.0.1. Without a `signer` it is a CA. */
export function makeCertificate(folder, name, signer) {
  const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
  const signing = signer
    ? ` -CA ${signer}.crt -CAkey ${signer}.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1`
    : '';
  const args = `req -x509 -days 2 -subj /CN=${name} -out ${name}.crt ${key}${signing}`;
  execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'pipe' });
}
