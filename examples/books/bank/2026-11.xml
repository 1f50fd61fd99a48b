<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt>
<GrpHdr><MsgId>202611</MsgId><CreDtTm>2026-11-30T23:00:00</CreDtTm></GrpHdr>
<Stmt><Id>202611</Id><CreDtTm>2026-11-30T23:00:00</CreDtTm><Acct><Id><IBAN>GB18EXMP99123410203040</IBAN></Id><Ccy>GBP</Ccy></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="GBP">4936.81</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2026-11-01</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="GBP">5755.16</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2026-11-30</Dt></Dt></Bal>
<Ntry><Amt Ccy="GBP">624.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-11-10</Dt></BookgDt>
  <AcctSvcrRef>7017</AcctSvcrRef><BkTxCd/><NtryDtls><TxDtls>
  <RltdPties><Cdtr><Nm>CORVALE CLAY SUPPL</Nm></Cdtr></RltdPties><RmtInf><Ustrd>CS-4188 CS-4215</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="GBP">86.50</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-11-12</Dt></BookgDt>
  <AcctSvcrRef>7018</AcctSvcrRef><BkTxCd/><NtryDtls><TxDtls>
  <RltdPties><Cdtr><Nm>R OSSENDEN</Nm></Cdtr></RltdPties><RmtInf><Ustrd>WINDOWS</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="GBP">3080.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-11-13</Dt></BookgDt>
  <AcctSvcrRef>7019</AcctSvcrRef><BkTxCd/><NtryDtls><TxDtls>
  <RltdPties><Dbtr><Nm>TILLFERN PAYMENTS</Nm></Dbtr></RltdPties><RmtInf><Ustrd>SHOP TAKINGS</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="GBP">55.20</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-11-17</Dt></BookgDt>
  <AcctSvcrRef>7020</AcctSvcrRef><BkTxCd/><NtryDtls><TxDtls>
  <RltdPties><Cdtr><Nm>BRINDLEMERE TELECO</Nm></Cdtr></RltdPties><RmtInf><Ustrd>BM-261103</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="GBP">37.45</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-11-19</Dt></BookgDt>
  <AcctSvcrRef>7021</AcctSvcrRef><BkTxCd/><NtryDtls><TxDtls>
  <RltdPties><Cdtr><Nm>WICKENHOLT HARDWARE</Nm></Cdtr></RltdPties><RmtInf><Ustrd>CARD 4417</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="GBP">1450.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-11-25</Dt></BookgDt>
  <AcctSvcrRef>7022</AcctSvcrRef><BkTxCd/><NtryDtls><TxDtls>
  <RltdPties><Cdtr><Nm>A VESPERLY</Nm></Cdtr></RltdPties><RmtInf><Ustrd>WAGES NOV</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="GBP">8.50</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-11-30</Dt></BookgDt>
  <AcctSvcrRef>7023</AcctSvcrRef><BkTxCd/><NtryDtls><TxDtls>
  <RltdPties><Cdtr><Nm>ACCOUNT FEE</Nm></Cdtr></RltdPties></TxDtls></NtryDtls></Ntry>
</Stmt></BkToCstmrStmt></Document>
