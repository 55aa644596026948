<ViewerConfig>
  <QueryConfig>
    <QueryParams>
      <UserQuery />
    </QueryParams>
    <QueryNode>
      <Name>BackPressure</Name>
      <Description>Resource pressure, forecasts, overrides and the service's own faults</Description>
      <QueryList>
        <Query Id="0" Path="Application">
          <Select Path="Application">*[System[Provider[@Name='MSExchangeTransport' or @Name='BackPressure'] and ((EventID &gt;= 15004 and EventID &lt;= 15007) or (EventID &gt;= 50000 and EventID &lt;= 50099))]]</Select>
        </Query>
      </QueryList>
    </QueryNode>
  </QueryConfig>
</ViewerConfig>
