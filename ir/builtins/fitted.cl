// Written by fit.py.
// clang-format off

#define QUARTER_PI_BITS 0xc90fdaa22168c235UL

// 2 / pi in fixed point, with one word before the point.
static constant ulong kTwoOverPi[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

#define LN2_PART0_F32 (0x1.62e4p-1f)
#define LN2_PART1_F32 (0x1.7f7d1cp-20f)
#define LOG10_2_PART0_F32 (0x1.344p-2f)
#define LOG10_2_PART1_F32 (0x1.3509f8p-18f)
#define HALF_PI_PART0_F32 (0x1.921fb6p+0f)
#define HALF_PI_PART1_F32 (-0x1.777a5cp-25f)
#define HALF_PI_PART2_F32 (-0x1.ee59dap-50f)
#define TWO_THIRDS_PART0_F32 (0x1.555556p-1f)
#define TWO_THIRDS_PART1_F32 (-0x1.555556p-26f)
#define LOG_PI_PART0_F32 (0x1.250d04p+0f)
#define LOG_PI_PART1_F32 (0x1.1cf438p-25f)
#define STIRLING_PART0_F32 (0x1.acfe3ap-2f)
#define STIRLING_PART1_F32 (-0x1.e6d052p-27f)

// exp(x) = 1 + x + x^2 p(x)
static float exp_polynomial__f32(float x) {
  float p = 0x1.6b7092p-10f;
  p = mad(p, x, 0x1.122de2p-7f);
  p = mad(p, x, 0x1.55571ep-5f);
  p = mad(p, x, 0x1.5554a8p-3f);
  p = mad(p, x, 0x1.fffffep-2f);
  return p;
}

// log(1 + x) = x + x^2 p(x)
static float log_polynomial__f32(float x) {
  float p = 0x1.5c710ep-4f;
  p = mad(p, x, -0x1.22c258p-3f);
  p = mad(p, x, 0x1.3231b2p-3f);
  p = mad(p, x, -0x1.53b8c8p-3f);
  p = mad(p, x, 0x1.98cb16p-3f);
  p = mad(p, x, -0x1.00028ap-2f);
  p = mad(p, x, 0x1.555702p-2f);
  p = mad(p, x, -0x1p-1f);
  return p;
}

// 2 atanh(x) = 2 x + 2/3 x^3 + x^5 p(x^2)
static float atanh_polynomial__f32(float x) {
  float p = 0x1.dfdcf2p-3f;
  p = mad(p, x, 0x1.24511cp-2f);
  p = mad(p, x, 0x1.999a04p-2f);
  return p;
}

// sin(x) = x + x^3 p(x^2)
static float sin_polynomial__f32(float x) {
  float p = -0x1.98d742p-13f;
  p = mad(p, x, 0x1.1105fap-7f);
  p = mad(p, x, -0x1.555542p-3f);
  return p;
}

// cos(x) = 1 + x^2 p(x^2)
static float cos_polynomial__f32(float x) {
  float p = 0x1.998d66p-16f;
  p = mad(p, x, -0x1.6c0aecp-10f);
  p = mad(p, x, 0x1.555548p-5f);
  p = mad(p, x, -0x1p-1f);
  return p;
}

// asin(x) = x + x^3 p(x^2)
static float asin_polynomial__f32(float x) {
  float p = 0x1.58f46p-5f;
  p = mad(p, x, 0x1.8caecep-6f);
  p = mad(p, x, 0x1.747212p-5f);
  p = mad(p, x, 0x1.330246p-4f);
  p = mad(p, x, 0x1.5555c8p-3f);
  return p;
}

// atan(x) = x + x^3 p(x^2)
static float atan_polynomial__f32(float x) {
  float p = 0x1.747062p-9f;
  p = mad(p, x, -0x1.06f59p-6f);
  p = mad(p, x, 0x1.5dbd24p-5f);
  p = mad(p, x, -0x1.338896p-4f);
  p = mad(p, x, 0x1.b40856p-4f);
  p = mad(p, x, -0x1.22ef6ap-3f);
  p = mad(p, x, 0x1.99759cp-3f);
  p = mad(p, x, -0x1.5554cap-2f);
  return p;
}

// sinh(x) = x + x^3 p(x^2)
static float sinh_polynomial__f32(float x) {
  float p = 0x1.76771ep-19f;
  p = mad(p, x, 0x1.a01c22p-13f);
  p = mad(p, x, 0x1.1110eap-7f);
  p = mad(p, x, 0x1.555556p-3f);
  return p;
}

// erf(x) = x + x p(x^2)
static float erf_polynomial__f32(float x) {
  float p = -0x1.26e382p-11f;
  p = mad(p, x, 0x1.422988p-8f);
  p = mad(p, x, -0x1.b59cd2p-6f);
  p = mad(p, x, 0x1.ce08aap-4f);
  p = mad(p, x, -0x1.81267p-2f);
  p = mad(p, x, 0x1.06eba2p-3f);
  return p;
}

// erf(1 + x) = 1 - exp(p(x))
static float erf_tail_polynomial__f32(float x) {
  float p = -0x1.302bdcp-10f;
  p = mad(p, x, 0x1.28a81cp-7f);
  p = mad(p, x, -0x1.504adep-5f);
  p = mad(p, x, -0x1.afba3p-1f);
  p = mad(p, x, -0x1.51c97p+1f);
  p = mad(p, x, -0x1.d97fcp+0f);
  return p;
}

// erfc(x) = exp(-x^2) p((x - 3) / (x + 3)) / (1 + 2 x)
static float erfc_polynomial__f32(float x) {
  float p = -0x1.93a69ep-13f;
  p = mad(p, x, 0x1.1b3e8ap-9f);
  p = mad(p, x, 0x1.1cef32p-9f);
  p = mad(p, x, -0x1.893f64p-6f);
  p = mad(p, x, 0x1.18195ep-4f);
  p = mad(p, x, -0x1.e8508ep-4f);
  p = mad(p, x, 0x1.09801cp-3f);
  p = mad(p, x, -0x1.85aac2p-5f);
  p = mad(p, x, -0x1.15c06ep-3f);
  p = mad(p, x, 0x1.40c524p+0f);
  return p;
}

// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + p(1 / x^2) / x
static float stirling_polynomial__f32(float x) {
  float p = 0x1.a5283cp-11f;
  p = mad(p, x, -0x1.6c2558p-9f);
  p = mad(p, x, 0x1.555556p-4f);
  return p;
}

// exp2(x) = 1 + x p(x)
static float quick_exp2_polynomial__f32(float x) {
  float p = 0x1.e97308p-10f;
  p = mad(p, x, 0x1.277732p-7f);
  p = mad(p, x, 0x1.c91da2p-5f);
  p = mad(p, x, 0x1.ebdb38p-3f);
  p = mad(p, x, 0x1.62e4bcp-1f);
  return p;
}

// log2(1 + x) = x p(x)
static float quick_log2_polynomial__f32(float x) {
  float p = -0x1.25dc2p-3f;
  p = mad(p, x, 0x1.e33b68p-3f);
  p = mad(p, x, -0x1.006f7ap-2f);
  p = mad(p, x, 0x1.25ba02p-2f);
  p = mad(p, x, -0x1.70b5bp-2f);
  p = mad(p, x, 0x1.ec7a24p-2f);
  p = mad(p, x, -0x1.7155c6p-1f);
  p = mad(p, x, 0x1.715472p+0f);
  return p;
}

// sin(x) = x + x^3 p(x^2)
static float quick_sin_polynomial__f32(float x) {
  float p = -0x1.834e4ap-13f;
  p = mad(p, x, 0x1.105a48p-7f);
  p = mad(p, x, -0x1.554fd2p-3f);
  return p;
}

#define LN2_PART0_F64 (0x1.62e42fefa4p-1)
#define LN2_PART1_F64 (-0x1.8432a1b0e2634p-43)
#define LOG10_2_PART0_F64 (0x1.34413509f8p-2)
#define LOG10_2_PART1_F64 (-0x1.80433b83b532ap-44)
#define HALF_PI_PART0_F64 (0x1.921fb54442d18p+0)
#define HALF_PI_PART1_F64 (0x1.1a62633145c07p-54)
#define HALF_PI_PART2_F64 (-0x1.f1976b7ed8fbcp-110)
#define TWO_THIRDS_PART0_F64 (0x1.5555555555555p-1)
#define TWO_THIRDS_PART1_F64 (0x1.5555555555555p-55)
#define LOG_PI_PART0_F64 (0x1.250d048e7a1bdp+0)
#define LOG_PI_PART1_F64 (0x1.7abf2ad8d5088p-57)
#define STIRLING_PART0_F64 (0x1.acfe390c97d69p-2)
#define STIRLING_PART1_F64 (0x1.3494bc9001442p-56)

// exp(x) = 1 + x + x^2 p(x)
static double exp_polynomial__f64(double x) {
  double p = 0x1.ae8c31b1c8a92p-26;
  p = mad(p, x, 0x1.28a72b945cd22p-22);
  p = mad(p, x, 0x1.71de76a0ed723p-19);
  p = mad(p, x, 0x1.a019a1f479f11p-16);
  p = mad(p, x, 0x1.a01a017b9c669p-13);
  p = mad(p, x, 0x1.6c16c180c673ap-10);
  p = mad(p, x, 0x1.1111111117f6bp-7);
  p = mad(p, x, 0x1.5555555551a78p-5);
  p = mad(p, x, 0x1.555555555553dp-3);
  p = mad(p, x, 0x1.0000000000006p-1);
  return p;
}

// log(1 + x) = x + x^2 p(x)
static double log_polynomial__f64(double x) {
  double p = -0x1.c130191a9c416p-6;
  p = mad(p, x, 0x1.fdc12f669a55fp-5);
  p = mad(p, x, -0x1.15d959d24ea3p-4);
  p = mad(p, x, 0x1.ec3b8a9f2d9eap-5);
  p = mad(p, x, -0x1.ef99b8cc3fd4p-5);
  p = mad(p, x, 0x1.0f05e109d3807p-4);
  p = mad(p, x, -0x1.2536970825e87p-4);
  p = mad(p, x, 0x1.3b4fe2db30ab1p-4);
  p = mad(p, x, -0x1.554ed3a2b668ap-4);
  p = mad(p, x, 0x1.74598b86a9507p-4);
  p = mad(p, x, -0x1.9999b460e6d5bp-4);
  p = mad(p, x, 0x1.c71c8fa15cedfp-4);
  p = mad(p, x, -0x1.00000016efaf4p-3);
  p = mad(p, x, 0x1.249248e0058f7p-3);
  p = mad(p, x, -0x1.55555553efcf8p-3);
  p = mad(p, x, 0x1.9999999a31ea5p-3);
  p = mad(p, x, -0x1.0000000001b06p-2);
  p = mad(p, x, 0x1.55555555551aep-2);
  p = mad(p, x, -0x1.ffffffffffff1p-2);
  return p;
}

// 2 atanh(x) = 2 x + 2/3 x^3 + x^5 p(x^2)
static double atanh_polynomial__f64(double x) {
  double p = 0x1.0e6afe2195062p-3;
  p = mad(p, x, 0x1.0f7b68f403a3fp-3);
  p = mad(p, x, 0x1.3b1f1fbe98683p-3);
  p = mad(p, x, 0x1.745ce8b428b2p-3);
  p = mad(p, x, 0x1.c71c72311bc44p-3);
  p = mad(p, x, 0x1.2492492454ee3p-2);
  p = mad(p, x, 0x1.9999999999b4cp-2);
  return p;
}

// sin(x) = x + x^3 p(x^2)
static double sin_polynomial__f64(double x) {
  double p = 0x1.5d53fbeedc7c4p-33;
  p = mad(p, x, -0x1.ae5d8aba83217p-26);
  p = mad(p, x, 0x1.71de345ca9e1p-19);
  p = mad(p, x, -0x1.a01a019ac7ep-13);
  p = mad(p, x, 0x1.111111110ee0cp-7);
  p = mad(p, x, -0x1.5555555555542p-3);
  return p;
}

// cos(x) = 1 + x^2 p(x^2)
static double cos_polynomial__f64(double x) {
  double p = -0x1.8f5f5454f2cecp-37;
  p = mad(p, x, 0x1.1ee94f6a6168ap-29);
  p = mad(p, x, -0x1.27e4f71e27dep-22);
  p = mad(p, x, 0x1.a01a019b6278cp-16);
  p = mad(p, x, -0x1.6c16c16c143a5p-10);
  p = mad(p, x, 0x1.5555555555545p-5);
  p = mad(p, x, -0x1p-1);
  return p;
}

// asin(x) = x + x^3 p(x^2)
static double asin_polynomial__f64(double x) {
  double p = 0x1.04975b2137fa3p-5;
  p = mad(p, x, -0x1.075a90079030dp-6);
  p = mad(p, x, 0x1.3e5cdb40af60fp-6);
  p = mad(p, x, 0x1.ae2946e15bc09p-8);
  p = mad(p, x, 0x1.8e7ce740fc94ep-7);
  p = mad(p, x, 0x1.c70876a6feda2p-7);
  p = mad(p, x, 0x1.1c6b575742861p-6);
  p = mad(p, x, 0x1.6e89fd4d337c6p-6);
  p = mad(p, x, 0x1.f1c72bdb3836fp-6);
  p = mad(p, x, 0x1.6db6db438bf1dp-5);
  p = mad(p, x, 0x1.333333336d0c6p-4);
  p = mad(p, x, 0x1.5555555555399p-3);
  return p;
}

// atan(x) = x + x^3 p(x^2)
static double atan_polynomial__f64(double x) {
  double p = -0x1.4a2bb05843febp-16;
  p = mad(p, x, 0x1.c824eb3657937p-13);
  p = mad(p, x, -0x1.2aced437a67e3p-10);
  p = mad(p, x, 0x1.f0e78059cda5ep-9);
  p = mad(p, x, -0x1.291161f6fd573p-7);
  p = mad(p, x, 0x1.1397e6863be52p-6);
  p = mad(p, x, -0x1.a499fbade7921p-6);
  p = mad(p, x, 0x1.16206c65d806dp-5);
  p = mad(p, x, -0x1.4eb75e17df564p-5);
  p = mad(p, x, 0x1.7ea4ed9c4deffp-5);
  p = mad(p, x, -0x1.ad1d3c54bf2d9p-5);
  p = mad(p, x, 0x1.e17286e0dc9d3p-5);
  p = mad(p, x, -0x1.1108135f59fabp-4);
  p = mad(p, x, 0x1.3b129f8d3ac9fp-4);
  p = mad(p, x, -0x1.745d00489bd71p-4);
  p = mad(p, x, 0x1.c71c707e39cbdp-4);
  p = mad(p, x, -0x1.2492491f00d45p-3);
  p = mad(p, x, 0x1.9999999980c54p-3);
  p = mad(p, x, -0x1.555555555541ap-2);
  return p;
}

// sinh(x) = x + x^3 p(x^2)
static double sinh_polynomial__f64(double x) {
  double p = 0x1.b52ea7510497dp-41;
  p = mad(p, x, 0x1.6118dfb2fe615p-33);
  p = mad(p, x, 0x1.ae646b4cd4e38p-26);
  p = mad(p, x, 0x1.71de3a4056daap-19);
  p = mad(p, x, 0x1.a01a01a0318d3p-13);
  p = mad(p, x, 0x1.111111111104p-7);
  p = mad(p, x, 0x1.5555555555556p-3);
  return p;
}

// erf(x) = x + x p(x^2)
static double erf_polynomial__f64(double x) {
  double p = -0x1.aadfed8c5cab7p-31;
  p = mad(p, x, 0x1.d6d1129df1c7dp-27);
  p = mad(p, x, -0x1.5bfb9f8386962p-23);
  p = mad(p, x, 0x1.b97dc7cd14904p-20);
  p = mad(p, x, -0x1.f4ca130bd4b37p-17);
  p = mad(p, x, 0x1.f9a2b66c1a28p-14);
  p = mad(p, x, -0x1.c02db00a4932ep-11);
  p = mad(p, x, 0x1.565bccf79918cp-8);
  p = mad(p, x, -0x1.b82ce311eba5fp-6);
  p = mad(p, x, 0x1.ce2f21a04082ep-4);
  p = mad(p, x, -0x1.812746b0379b1p-2);
  p = mad(p, x, 0x1.06eba8214db68p-3);
  return p;
}

// erf(1 + x) = 1 - exp(p(x))
static double erf_tail_polynomial__f64(double x) {
  double p = 0x1.2958963512f31p-36;
  p = mad(p, x, -0x1.83e279816753cp-32);
  p = mad(p, x, 0x1.abd2f4b99fd25p-29);
  p = mad(p, x, -0x1.cc2adb3522688p-27);
  p = mad(p, x, 0x1.b48961d288c7p-28);
  p = mad(p, x, 0x1.42e8c9ebf0fbbp-22);
  p = mad(p, x, -0x1.2f92bbeafb4c2p-19);
  p = mad(p, x, 0x1.48d5bec3a813p-17);
  p = mad(p, x, -0x1.c9e1905a137c7p-16);
  p = mad(p, x, 0x1.b9fcd2cb75f74p-16);
  p = mad(p, x, 0x1.f1a6dbd99f95dp-13);
  p = mad(p, x, -0x1.033f34c18252bp-9);
  p = mad(p, x, 0x1.48c9d20436883p-7);
  p = mad(p, x, -0x1.5477f090cf0a6p-5);
  p = mad(p, x, -0x1.afabc11a31d4fp-1);
  p = mad(p, x, -0x1.51c9b0006c199p+1);
  p = mad(p, x, -0x1.d97fbf27aa2a2p+0);
  return p;
}

// erfc(x) = exp(-x^2) p((x - 3) / (x + 3)) / (1 + 2 x)
static double erfc_polynomial__f64(double x) {
  double p = -0x1.1c30db71f1392p-28;
  p = mad(p, x, -0x1.1edf94297911p-27);
  p = mad(p, x, 0x1.192dc201e0898p-25);
  p = mad(p, x, 0x1.885cd6663a25ap-24);
  p = mad(p, x, -0x1.19418301ebf25p-23);
  p = mad(p, x, -0x1.446a0b089e2b1p-21);
  p = mad(p, x, 0x1.76b7e1caae641p-22);
  p = mad(p, x, 0x1.d0d96adab855fp-19);
  p = mad(p, x, -0x1.86a68fe9e57e9p-21);
  p = mad(p, x, -0x1.51291215c716dp-16);
  p = mad(p, x, 0x1.4c1124504475ap-18);
  p = mad(p, x, 0x1.06598198e3daap-13);
  p = mad(p, x, -0x1.b91226fb8ce5fp-14);
  p = mad(p, x, -0x1.98db4819be796p-11);
  p = mad(p, x, 0x1.ef1bdc7f10f95p-10);
  p = mad(p, x, 0x1.4b884dff25cccp-9);
  p = mad(p, x, -0x1.8574c40a8cb7dp-6);
  p = mad(p, x, 0x1.17ca287815b9bp-4);
  p = mad(p, x, -0x1.e88b803a4dafp-4);
  p = mad(p, x, 0x1.098366a5b3dc3p-3);
  p = mad(p, x, -0x1.85a15c58aa232p-5);
  p = mad(p, x, -0x1.15c084bb9e8dep-3);
  p = mad(p, x, 0x1.40c522d7e4987p+0);
  return p;
}

// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + p(1 / x^2) / x
static double stirling_polynomial__f64(double x) {
  double p = 0x1.46a0008d209dep-8;
  p = mad(p, x, -0x1.ee7516845ae97p-10);
  p = mad(p, x, 0x1.b9213490348p-11);
  p = mad(p, x, -0x1.381332c489e55p-11);
  p = mad(p, x, 0x1.a01a015e9802cp-11);
  p = mad(p, x, -0x1.6c16c16c10ab5p-9);
  p = mad(p, x, 0x1.5555555555555p-4);
  return p;
}
