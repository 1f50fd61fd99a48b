# Rough units to the US dollar. They only tell a plausible card charge from another; nothing is booked at them.
steady: {
  USD: 1, EUR: 0.9, GBP: 0.77, CHF: 0.86, CAD: 1.37, AUD: 1.52, NZD: 1.67, JPY: 148, CNY: 7.1, HKD: 7.8, SGD: 1.32,
  SEK: 10.1, NOK: 10.5, DKK: 6.7, ISK: 132, PLN: 3.85, CZK: 22.3, HUF: 355, RON: 4.5, BGN: 1.76, RSD: 105, INR: 86,
  KRW: 1380, TWD: 31.5, THB: 34, MYR: 4.4, IDR: 16200, PHP: 57, VND: 25500, AED: 3.67, SAR: 3.75, QAR: 3.64,
  KWD: 0.31, BHD: 0.376, ILS: 3.55, ZAR: 18, MAD: 9.6, KES: 130, MXN: 18.5, BRL: 5.5, CLP: 930, COP: 4100, PEN: 3.7}
volatile: {TRY: 40, ARS: 1200, RUB: 88, UAH: 41, EGP: 48, NGN: 1500, PKR: 280}
